package dev.thunkgraph.reactors;

import dev.thunkgraph.reactors.time.Ticks;
import java.time.Duration;

/**
 * What ticks mean: how long one lasts, and whether a tag waits for its time. A host program that
 * keeps time itself takes the {@link #fast} shell, and calls {@link Execution#advanceTo}.
 */
public final class Shell {
  private final boolean waits;
  private final double nanosPerTick;
  private final Clock clock;

  private Shell(boolean waits, double nanosPerTick, Clock clock) {
    this.waits = waits;
    this.nanosPerTick = nanosPerTick;
    this.clock = clock;
  }

  /** No tag waits. Deadlines and physical actions take a tick for a nanosecond. */
  public static Shell fast() {
    return new Shell(false, 1, System::nanoTime);
  }

  /** A tick is a nanosecond, and no tag starts before its time. */
  public static Shell realTime() {
    return new Shell(true, 1, System::nanoTime);
  }

  /** As {@link #realTime}, but {@code ticks} last as long as {@code physical}. */
  public static Shell timescale(long ticks, Duration physical) {
    if (ticks <= 0 || physical.isNegative() || physical.isZero()) {
      throw new IllegalArgumentException(ticks + " ticks cannot last " + physical);
    }
    return new Shell(true, (double) physical.toNanos() / ticks, System::nanoTime);
  }

  public Shell withClock(Clock clock) {
    return new Shell(waits, nanosPerTick, clock);
  }

  boolean waits() {
    return waits;
  }

  /** Physical time in ticks, which stands still until it is started. */
  final class Stopwatch {
    private long ticksAtStart;
    private long nanosAtStart;
    private volatile boolean isRunning;

    void set(long ticks) {
      ticksAtStart = ticks;
    }

    void start() {
      if (!isRunning) {
        nanosAtStart = clock.nanos();
        isRunning = true;
      }
    }

    long ticks() {
      long nanos = isRunning ? clock.nanos() - nanosAtStart : 0;
      return Ticks.sum(ticksAtStart, nanosPerTick == 1 ? nanos : (long) (nanos / nanosPerTick));
    }

    /** It may return early. */
    void sleepUntil(long time) {
      long ahead = time - ticks();
      if (ahead > 0) {
        clock.sleep((long) Math.ceil(ahead * nanosPerTick));
      }
    }
  }
}
