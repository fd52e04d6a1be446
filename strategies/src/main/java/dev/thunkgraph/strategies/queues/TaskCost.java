package dev.thunkgraph.strategies.queues;

/** How long one kind of task has lately taken, and how large its results were. */
public final class TaskCost {
  /** Below this, handing a task to another thread costs more than running it. */
  private static final float CHEAP_NANOS = 2_500;

  /** One pause of the JVM must not make a cheap operator look costly for long. */
  private static final long LONGEST_SAMPLE = 50_000;

  /** A long sample after this many short ones is taken for a pause of the JVM, and ignored. */
  private static final int SHORT_FOR_A_PAUSE = 256;

  private static final long LARGE_BYTES = 16 << 10;

  /** The first tasks find the caches cold, so only the quickest of this many counts. */
  private static final int WARM_UP = 4;

  /** From here on, a task is worth keeping other processes from running it too. */
  public static final long COSTLY_NANOS = 1_000_000;

  /** So many tasks count as costly at first, and so many after one that was. */
  private static final int COSTLY_AT_FIRST = 8;

  private static final int COSTLY_AFTER_ONE = 64;

  private int costlyLeft = COSTLY_AT_FIRST;
  private int samples;
  private float recentNanos = -1;
  private long latestNanos;
  private long shortInARow;
  private long recentBytes;

  public void sample(long fullNanos) {
    latestNanos = fullNanos;
    float nanos = (float) Math.min(fullNanos, LONGEST_SAMPLE);
    boolean isLong = fullNanos >= LONGEST_SAMPLE;
    if (samples < WARM_UP) {
      recentNanos = samples++ == 0 ? nanos : Math.min(nanos, recentNanos);
    } else if (!isLong || shortInARow < SHORT_FOR_A_PAUSE) {
      recentNanos = recentNanos + (nanos - recentNanos) / 32;
    }
    shortInARow = isLong ? 0 : shortInARow + 1;
    costlyLeft = fullNanos >= COSTLY_NANOS ? COSTLY_AFTER_ONE : Math.max(0, costlyLeft - 1);
  }

  /** The whole of a task has been costly, though the part that is sampled may not have been. */
  public void noteCostly() {
    costlyLeft = COSTLY_AFTER_ONE;
  }

  public boolean mayBeCostly() {
    return costlyLeft > 0;
  }

  /** A task that was taken for cheap is still running, milliseconds later. */
  public void noteStuck() {
    samples = WARM_UP;
    recentNanos = Math.max(recentNanos, 2 * CHEAP_NANOS);
  }

  public void sampleBytes(long bytes) {
    recentBytes = Math.max(bytes, recentBytes / 2);
  }

  public boolean isCheap() {
    return recentNanos >= 0 && recentNanos < CHEAP_NANOS;
  }

  public boolean isSlow() {
    return recentNanos >= LONGEST_SAMPLE / 2f;
  }

  /** Whether it is known to take only some microseconds. */
  public boolean isQuick() {
    return recentNanos >= 0 && !isSlow();
  }

  public boolean hasLargeResults() {
    return recentBytes >= LARGE_BYTES;
  }

  /** A guess at its next task; negative before the first one. */
  float nextNanos() {
    return isSlow() ? latestNanos : recentNanos;
  }
}
