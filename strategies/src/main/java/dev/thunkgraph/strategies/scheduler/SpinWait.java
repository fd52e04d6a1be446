package dev.thunkgraph.strategies.scheduler;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;

/**
 * Busy-waits briefly before a thread goes to sleep, for one thread at a time. It backs off: each
 * wait that is in vain doubles the number of those that are skipped.
 */
final class SpinWait {
  /** About as long as it takes to sleep and be woken. */
  static final long WAKE_NANOS = 20_000;

  private static final int MOST_SKIPPED = 256;
  private static final boolean HAS_OTHER_CORE = Runtime.getRuntime().availableProcessors() > 1;

  private final AtomicBoolean taken = new AtomicBoolean();
  private int penalty;
  private int skipped;

  /** It may return before {@code isOver} is true, and the caller then goes on to sleep. */
  void until(BooleanSupplier isOver, long nanos) {
    if (!HAS_OTHER_CORE || !taken.compareAndSet(false, true)) {
      return;
    }
    try {
      if (skipped++ < penalty) {
        return;
      }
      skipped = 0;
      for (long start = System.nanoTime(); System.nanoTime() - start < nanos; ) {
        if (isOver.getAsBoolean()) {
          penalty /= 2;
          return;
        }
        Thread.onSpinWait();
      }
      penalty = Math.min(MOST_SKIPPED, 2 * penalty + 1);
    } finally {
      taken.set(false);
    }
  }
}
