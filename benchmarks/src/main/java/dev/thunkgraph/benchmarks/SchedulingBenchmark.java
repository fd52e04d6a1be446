package dev.thunkgraph.benchmarks;

import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator2;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.strategies.Engine;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** How well an engine uses a second thread, and how quickly it ends a race. */
public final class SchedulingBenchmark {
  /** The work of all thunks in a round together. */
  private static final int ROUND_MICROS = 500_000;

  private static final Operator2<Integer, Integer, Integer> COSTLY =
      Operator.of(
          "costly",
          (Integer n, Integer micros) -> {
            Rounds.spin(1000L * micros);
            return n;
          });
  private static final Operator2<Integer, Integer, Boolean> EQUAL =
      Operator.of("equal", (Integer a, Integer b) -> a.equals(b));

  private SchedulingBenchmark() {}

  public static void main(String[] args) throws Exception {
    printSpeedUp(10);
    printSpeedUp(100);

    for (int arms : List.of(10_000, 100_000, 1_000_000)) {
      double all = Rounds.medians(1 + 1_000_000 / arms, 5, round -> race(arms))[0];
      Row.print(
          String.format(Locale.ROOT, "an arm of an `or` that needs all of its %,d", arms),
          Figure.nanos(all / arms));
    }

    for (int threads = 1; threads <= 2; threads++) {
      try (Engine engine = Engine.builder().threads(threads).build()) {
        long worst =
            IntStream.range(0, 50).mapToLong(round -> lag(engine, round)).max().orElseThrow();
        Row.printWithLimit(
            "the worst lag of 50 races, on " + (threads == 1 ? "one thread" : "two threads"),
            Figure.nanos((double) worst),
            Figure.nanos(50e6));
      }
    }
  }

  private static void printSpeedUp(int micros) throws Exception {
    int thunks = ROUND_MICROS / micros;
    double[] nanos =
        Rounds.medians(
            3, 7, round -> runCostly(1, thunks, micros), round -> runCostly(2, thunks, micros));
    Row.speed(
            "a thunk of " + micros + " µs, on two threads",
            Figure.nanos(nanos[1] / thunks),
            "one thread",
            Figure.nanos(nanos[0] / thunks))
        .printWithTarget(1.8);
  }

  private static void runCostly(int threads, int thunks, int micros) {
    try (Engine engine = Engine.builder().threads(threads).build()) {
      engine.force(
          Thunk.all(IntStream.range(0, thunks).mapToObj(n -> COSTLY.call(n, micros)).toList()));
      Rounds.check(engine.stats().executed(), thunks);
    }
  }

  private static void race(int arms) {
    try (Engine engine = Engine.builder().threads(2).build()) {
      engine.force(Thunk.or(IntStream.range(0, arms).mapToObj(i -> EQUAL.call(i, -1)).toList()));
      Rounds.check(engine.stats().executed(), arms);
    }
  }

  private static long lag(Engine engine, int round) {
    CompletableFuture<Long> stopped = new CompletableFuture<>();
    Operator2<Integer, Long, Long> work =
        Operator.of(
                "work",
                (Integer n, Long millis) -> {
                  try {
                    Thread.sleep(millis);
                  } catch (InterruptedException e) {
                    stopped.complete(System.nanoTime());
                  }
                  return System.nanoTime();
                })
            .version("1");
    long won = engine.force(Thunk.any(List.of(work.call(round, 60_000L), work.call(round, 10L))));
    return Math.max(System.nanoTime(), stopped.join()) - won;
  }
}
