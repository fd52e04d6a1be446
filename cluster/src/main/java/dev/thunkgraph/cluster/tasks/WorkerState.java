package dev.thunkgraph.cluster.tasks;

import dev.thunkgraph.cluster.Node;
import dev.thunkgraph.hashing.Digest;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What one engine knows of one worker: how full it is, and which tasks it refuses. Capacity is
 * counted in halves of a slot.
 */
final class WorkerState {
  /** A job that may be long takes a slot. Two short ones share one, so that it never waits. */
  static final int LONG = 2;

  static final int SHORT = 1;

  private static final int MOST_DISAGREEMENTS = 3;
  private static final long BACK_OFF_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

  final Node node;

  private final Map<Object, String> refusals = new HashMap<>();
  private final @Nullable String refusalOfAll;
  private final Map<Object, Integer> disagreements = new HashMap<>();
  private int used;
  private int jobs;
  private long backOffUntil = System.nanoTime();

  WorkerState(Node node, Digest digest) {
    this.node = node;
    this.refusalOfAll =
        node.digest() == digest ? null : "its store uses " + node.digest() + ", not " + digest;
  }

  int room() {
    return System.nanoTime() - backOffUntil < 0 ? 0 : Math.max(0, LONG * node.slots() - used);
  }

  void occupy(int weight) {
    used += weight;
    jobs++;
  }

  void release(int weight) {
    used -= weight;
    jobs--;
  }

  /** Sends nothing here for a moment after a job was lost, since the worker may have just died. */
  void backOff() {
    backOffUntil = System.nanoTime() + BACK_OFF_NANOS;
  }

  /** The share of its slots that are taken, given how many jobs it lately had from anyone. */
  double load(int reportedJobs) {
    return (used / (double) LONG + Math.max(0, reportedJobs - jobs) / 2.0) / node.slots();
  }

  /**
   * Counts a task that read something there which differs on the submitter. After a few in a row,
   * its category is refused.
   */
  void disagree(Object category, String reason) {
    if (disagreements.merge(category, 1, Integer::sum) >= MOST_DISAGREEMENTS) {
      refuse(category, reason);
    }
  }

  void agree(Object category) {
    disagreements.remove(category);
  }

  void refuse(Object category, String reason) {
    refusals.put(category, reason);
  }

  /** Why it will not run tasks of a {@link PendingTask#category}; null if it may. */
  @Nullable String refusal(Object category) {
    return refusalOfAll != null ? refusalOfAll : refusals.get(category);
  }
}
