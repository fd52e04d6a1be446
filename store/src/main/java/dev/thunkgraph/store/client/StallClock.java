package dev.thunkgraph.store.client;

import java.util.concurrent.TimeUnit;

/** Adds up the times for which requests, one at a time, have gone unanswered unusually long. */
final class StallClock {
  private static final long LEAST_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

  private long total;
  private long began;
  private boolean isWaiting;

  synchronized void begin() {
    began = System.nanoTime();
    isWaiting = true;
  }

  synchronized void end() {
    total = nanos();
    isWaiting = false;
  }

  /** A wait that is going on is included. */
  synchronized long nanos() {
    long waited = isWaiting ? System.nanoTime() - began : 0;
    return total + (waited < LEAST_NANOS ? 0 : waited);
  }
}
