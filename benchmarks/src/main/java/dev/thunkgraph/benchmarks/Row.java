package dev.thunkgraph.benchmarks;

import java.math.BigDecimal;

/**
 * One line of the table in docs/performance.md. Standard output holds nothing else, so a benchmark
 * reports its progress on standard error.
 *
 * <pre>{@code
 * Row.speed("a task of the chain", nanos(own), "Skyframe", nanos(peer)).printWithTarget(2);
 * }</pre>
 */
final class Row {
  static final String HEAD =
      """
      | what | Thunkgraph | peer or floor | its figure | ratio | target |
      | --- | ---: | --- | ---: | --- | --- |""";

  private final String cells;
  private final double ratio;
  private final boolean higherIsBetter;

  private Row(String what, Figure own, String peer, Figure theirs, boolean higherIsBetter) {
    this.cells = String.join(" | ", what, own.text(), peer, theirs.text());
    this.ratio = higherIsBetter ? theirs.amount() / own.amount() : own.amount() / theirs.amount();
    this.higherIsBetter = higherIsBetter;
  }

  /** How many times as fast as the peer we are. A target is the least that will do. */
  static Row speed(String what, Figure own, String peer, Figure theirs) {
    return new Row(what, own, peer, theirs, true);
  }

  /** How many times the peer's time or memory we take. A target is the most that will do. */
  static Row cost(String what, Figure own, String peer, Figure theirs) {
    return new Row(what, own, peer, theirs, false);
  }

  /** Prints a figure that has no peer. */
  static void print(String what, Figure own) {
    System.out.println("| " + what + " | " + own.text() + " | | | | |");
  }

  /** Prints a figure that has no peer, and must not pass a limit. */
  static void printWithLimit(String what, Figure own, Figure limit) {
    String target = verdict("at most " + limit.text(), own.amount() <= limit.amount());
    System.out.println("| " + what + " | " + own.text() + " | | | | " + target + " |");
  }

  void print() {
    System.out.println(upToTarget() + "|");
  }

  void printWithTarget(double target) {
    String times = BigDecimal.valueOf(target).stripTrailingZeros().toPlainString() + "x";
    String verdict =
        higherIsBetter
            ? verdict("at least " + times, ratio >= target)
            : verdict("at most " + times, ratio <= target);
    System.out.println(upToTarget() + verdict + " |");
  }

  private String upToTarget() {
    String measure = higherIsBetter ? "x the speed" : "x the cost";
    return "| " + cells + " | " + Figure.threeDigits(ratio) + measure + " | ";
  }

  private static String verdict(String target, boolean met) {
    return met ? target : "**" + target + ": missed**";
  }
}
