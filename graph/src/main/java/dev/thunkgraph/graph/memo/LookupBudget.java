package dev.thunkgraph.graph.memo;

/**
 * Decides whether to ask the shared cache for one operator's calls, or for its shortcuts. It goes
 * by the time that misses have lost, against the time that the operator's work takes, here or
 * wherever a hit was made. So costly work is always looked up, and cheap work only at first.
 */
final class LookupBudget {
  /** What misses may lose before anything is known, and then one part in so many of the work. */
  private static final long ALLOWANCE_NANOS = 50_000_000;

  private static final int SHARE_OF_WORK = 8;

  /** Until so many calls have run, the operator counts as costly. */
  private static final int FEW_RUNS = 4;

  /** However many overlap, a look-up takes about this much of the processor. */
  private static final long LEAST_MISS_NANOS = 200_000;

  private final boolean isOfCalls;
  private long lostNanos;
  private long misses;
  private long workNanos;
  private long runs;
  private long hits;
  private long skipped;

  LookupBudget(boolean isOfCalls) {
    this.isOfCalls = isOfCalls;
  }

  /**
   * Whether to make the next look-up. Shortcuts are still tried at growing distances, so that the
   * unchanged part of a long chain is found in a few round trips.
   */
  synchronized boolean admits() {
    if (hasCredit()) {
      return true;
    }
    skipped++;
    return !isOfCalls
        && Long.bitCount(skipped) == 1
        && Long.numberOfTrailingZeros(skipped) % 2 == 0;
  }

  synchronized boolean hasCredit() {
    return lostNanos <= ALLOWANCE_NANOS + workNanos / SHARE_OF_WORK
        || (isOfCalls && (runs < FEW_RUNS || workNanos / (runs + hits) >= lostNanos / misses));
  }

  synchronized void onRan(long nanos) {
    runs++;
    workNanos += nanos;
  }

  synchronized void onHit(long savedNanos) {
    hits++;
    skipped = 0;
    workNanos += savedNanos;
  }

  /** {@code nanos} is its share of the wait, among the look-ups that overlapped. */
  synchronized void onMiss(long nanos) {
    misses++;
    lostNanos += Math.max(LEAST_MISS_NANOS, nanos);
  }
}
