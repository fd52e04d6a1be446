package dev.thunkgraph.benchmarks;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Locale;

/** A measured amount, and how the table shows it. */
record Figure(double amount, String text) {
  static Figure nanos(double nanos) {
    return scaled(nanos, 1000, List.of("ns", "µs", "ms", "s"));
  }

  static Figure bytes(double bytes) {
    return scaled(bytes, 1024, List.of("bytes", "KiB", "MiB", "GiB"));
  }

  static Figure count(long count, String noun) {
    return new Figure(count, String.format(Locale.ROOT, "%,d %s", count, noun));
  }

  private static Figure scaled(double amount, int step, List<String> units) {
    double shown = amount;
    int unit = 0;
    for (; shown >= step && unit < units.size() - 1; unit++) {
      shown /= step;
    }
    return new Figure(amount, threeDigits(shown) + " " + units.get(unit));
  }

  static String threeDigits(double number) {
    return BigDecimal.valueOf(number).round(new MathContext(3)).toPlainString();
  }
}
