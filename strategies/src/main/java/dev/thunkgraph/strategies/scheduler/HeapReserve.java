package dev.thunkgraph.strategies.scheduler;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A little heap that is set aside and released on an {@link OutOfMemoryError}, so that the callers
 * who wait can still be told of it.
 */
final class HeapReserve {
  private static final int BYTES = 1 << 20;
  private static final int MOST_TRIES = 200;
  private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

  private static volatile byte @Nullable [] reserve;

  private HeapReserve() {}

  static void refill() {
    try {
      reserve = reserve != null ? reserve : new byte[BYTES];
    } catch (OutOfMemoryError stillFull) {
      // A later call tries again.
    }
  }

  /**
   * Runs a step that can be repeated, and again while other threads take the freed memory first.
   */
  static <T> void spendOn(T subject, Consumer<T> step) {
    for (int tries = 1; ; tries++) {
      reserve = null;
      try {
        step.accept(subject);
        return;
      } catch (OutOfMemoryError e) {
        if (tries == MOST_TRIES) {
          throw e;
        }
        LockSupport.parkNanos(PAUSE_NANOS);
      }
    }
  }
}
