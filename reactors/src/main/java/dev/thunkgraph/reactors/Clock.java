package dev.thunkgraph.reactors;

import java.util.concurrent.locks.LockSupport;

/**
 * The source of physical time. A test can give a {@link Shell} a clock of its own. It must be
 * thread-safe.
 */
@FunctionalInterface
public interface Clock {
  /** Nanoseconds from any origin. It never goes back. */
  long nanos();

  /** Waits for up to that long. It must return early if the thread is unparked or interrupted. */
  default void sleep(long nanos) {
    LockSupport.parkNanos(nanos);
  }
}
