package dev.thunkgraph.cluster.tasks;

import dev.thunkgraph.commands.invocation.MachineRequirements;
import dev.thunkgraph.graph.Operator;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * Tracks how long each operator's tasks take on the workers. From that it sizes batches, and tells
 * when a job is late.
 */
final class TaskTimings {
  /** A job costs about a fifth of this. Longer tasks go alone. */
  private static final long LONGEST_BATCHED = TimeUnit.MILLISECONDS.toNanos(1);

  private static final long BATCH_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

  /** Shorter jobs go two to a slot: waiting behind one costs less than an idle round trip. */
  private static final long LONGEST_QUEUED = TimeUnit.MILLISECONDS.toNanos(250);

  private static final int MOST_BATCHED = 2048;

  /** The engine's guess for an operator that it has never seen is not above this. */
  private static final long GUESS_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

  private static final long LEAST_LATE = TimeUnit.SECONDS.toNanos(2);
  private static final int LATE_FACTOR = 3;

  private static final class Timing {
    long mean = -1;
    long slowest;
  }

  private final Map<String, Timing> timings = new HashMap<>();

  /** Notes the mean of the tasks of one job. */
  void record(Operator operator, long nanos) {
    Timing timing = timings.computeIfAbsent(operator.name(), name -> new Timing());
    // A first call is slow for reasons that do not come again, so the mean falls quickly.
    timing.mean = timing.mean < 0 ? nanos : (timing.mean + nanos) / 2;
    timing.slowest = Math.max(timing.slowest, nanos);
  }

  /** How many such tasks go in one job. */
  int batchSize(Operator operator) {
    Timing timing = timings.get(operator.name());
    return timing == null
            || timing.mean > LONGEST_BATCHED
            || operator.settings().timeout().isPresent()
            || MachineRequirements.isCommand(operator)
        ? 1
        : (int) Math.min(MOST_BATCHED, BATCH_NANOS / Math.max(1, timing.mean));
  }

  /** How much of a {@link WorkerState} a job of such tasks takes. */
  int weight(Operator operator) {
    Timing timing = timings.get(operator.name());
    return timing != null && timing.mean < LONGEST_QUEUED ? WorkerState.SHORT : WorkerState.LONG;
  }

  /**
   * Whether a job has taken far longer than any of its operator. With no estimate it is never late.
   */
  boolean isLate(PendingTask first, long elapsedNanos) {
    Timing timing = timings.get(first.operator().name());
    if (timing == null && first.expectedNanos <= GUESS_NANOS) {
      return false;
    }
    return elapsedNanos
        > LEAST_LATE
            + LATE_FACTOR * Math.max(first.expectedNanos, timing == null ? 0 : timing.slowest);
  }
}
