package dev.thunkgraph.strategies;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;

/**
 * Lets one thread at a time wait without sleeping, for about as long as it takes to sleep and be
 * woken. Each wait that is in vain doubles the number of those that are not tried.
 */
final class Spin {
  private static final long NANOS = 20_000;
  private static final int MOST_SKIPPED = 256;
  private static final boolean HAS_OTHER_CORE = Runtime.getRuntime().availableProcessors() > 1;

  private final AtomicBoolean taken = new AtomicBoolean();
  private int penalty;
  private int skipped;

  /** Whether {@code isOver} came true. If not, the caller goes on to sleep. */
  boolean until(BooleanSupplier isOver) {
    if (!HAS_OTHER_CORE || !taken.compareAndSet(false, true)) {
      return false;
    }
    try {
      if (skipped++ < penalty) {
        return false;
      }
      skipped = 0;
      for (long start = System.nanoTime(); System.nanoTime() - start < NANOS; ) {
        if (isOver.getAsBoolean()) {
          penalty /= 2;
          return true;
        }
        Thread.onSpinWait();
      }
      penalty = Math.min(MOST_SKIPPED, 2 * penalty + 1);
      return false;
    } finally {
      taken.set(false);
    }
  }
}
