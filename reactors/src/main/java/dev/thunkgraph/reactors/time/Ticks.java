package dev.thunkgraph.reactors.time;

import java.util.List;

/**
 * Arithmetic on logical times, which are counts of ticks, and their text form. In text a tick is a
 * nanosecond: {@code 250 ms}, {@code 2 s}, or a bare count.
 */
public final class Ticks {
  /** The time of an event that never comes. */
  public static final long NEVER = Long.MAX_VALUE;

  private static final List<String> UNITS = List.of("d", "h", "min", "s", "ms", "us", "ns");
  private static final long[] SIZES = {
    86_400_000_000_000L, 3_600_000_000_000L, 60_000_000_000L, 1_000_000_000, 1_000_000, 1_000, 1
  };

  private Ticks() {}

  /**
   * Reads a whole number, and a unit if there is one.
   *
   * @throws IllegalArgumentException if the text is anything else
   */
  public static long parse(String text) {
    int digits = 0;
    while (digits < text.length() && text.charAt(digits) >= '0' && text.charAt(digits) <= '9') {
      digits++;
    }
    String unit = text.substring(digits).strip();
    int index = UNITS.indexOf(unit.isEmpty() ? "ns" : unit);
    if (digits == 0 || index < 0) {
      throw new IllegalArgumentException(
          "'" + text + "' is not a time: write a whole number and one of " + UNITS);
    }
    try {
      return Math.multiplyExact(Long.parseLong(text, 0, digits, 10), SIZES[index]);
    } catch (ArithmeticException | NumberFormatException e) {
      throw new IllegalArgumentException("'" + text + "' is more than 292 years", e);
    }
  }

  /**
   * As {@link #parse}, or one of Lingua Franca's two extremes: {@code forever} is later than every
   * time, and {@code never} is earlier.
   */
  public static long parseValue(String text) {
    return text.equals("forever")
        ? Long.MAX_VALUE
        : text.equals("never") ? Long.MIN_VALUE : parse(text);
  }

  /** The inverse of {@link #parseValue}. */
  public static String formatValue(long ticks) {
    return ticks == Long.MAX_VALUE ? "forever" : ticks == Long.MIN_VALUE ? "never" : format(ticks);
  }

  /** Formats a time in the largest unit, up to seconds, that loses nothing. */
  public static String format(long ticks) {
    int index = UNITS.indexOf("s");
    while (ticks % SIZES[index] != 0) {
      index++;
    }
    return ticks / SIZES[index] + " " + UNITS.get(index);
  }

  /** The sum of two times that are not negative, or {@link #NEVER} if it is out of range. */
  public static long sum(long time, long delay) {
    long sum = time + delay;
    return sum < 0 ? NEVER : sum;
  }

  /** Whether one tag comes before another. Each is given as a time and a microstep. */
  public static boolean isBefore(long time, long microstep, long otherTime, long otherMicrostep) {
    return time < otherTime || (time == otherTime && microstep < otherMicrostep);
  }
}
