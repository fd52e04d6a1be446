package dev.thunkgraph.strategies.queues;

import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Task;
import dev.thunkgraph.graph.tasks.RunnableTask;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Estimates how long tasks take, from measurements in this run and in earlier ones. It goes by the
 * operator's name and the thunk's label, not by hash, since a thunk with a known hash does not run
 * at all.
 */
public final class CostModel {
  private static final long UNKNOWN_NANOS = 1_000_000;
  private static final long LEAST_LABELLED_NANOS = 1_000_000;
  private static final int MAX_OPERATORS = 100_000;

  private static final class OfOperator {
    final String name;
    final TaskCost run = new TaskCost();

    /** That of its look-ups, keys and decisions. */
    final TaskCost other = new TaskCost();

    long totalNanos;
    long count;

    OfOperator(String name) {
      this.name = name;
    }
  }

  public final StoredDurations durations;
  private final Map<String, OfOperator> byName = new HashMap<>();
  private final @Nullable OfOperator[] recent = new OfOperator[16];
  private final List<OfOperator> measured = new ArrayList<>();

  private @Nullable Operator lastOperator;
  private @Nullable OfOperator last;

  public CostModel(StoredDurations durations) {
    this.durations = durations;
  }

  public TaskCost of(RunnableTask task) {
    if (task.operator() != lastOperator || last == null) {
      lastOperator = task.operator();
      last = of(lastOperator.name());
    }
    return task.kind() == Task.Kind.RUN ? last.run : last.other;
  }

  @SuppressWarnings("ReferenceEquality") // A quick test for the usual case.
  private OfOperator of(String name) {
    int at = name.hashCode() & (recent.length - 1);
    OfOperator costs = recent[at];
    if (costs == null || costs.name != name) {
      if (byName.size() == MAX_OPERATORS) {
        learn();
        byName.clear();
      }
      costs = recent[at] = byName.computeIfAbsent(name, OfOperator::new);
    }
    return costs;
  }

  public void record(RunnableTask task, long nanos) {
    of(task).sample(nanos);
    recordDuration(task, nanos);
  }

  /** For the length of paths alone, as when a task took the time without a thread. */
  public void recordDuration(RunnableTask task, long nanos) {
    if (task.kind() == Task.Kind.RUN) {
      OfOperator costs = of(task.operator().name());
      costs.totalNanos += nanos;
      if (costs.count++ == 0) {
        measured.add(costs);
      }
      if (nanos >= LEAST_LABELLED_NANOS && task.thunk().label().isPresent()) {
        durations.put(costs.name, task.thunk().name(), nanos);
      }
    }
  }

  public long expectedNanos(Application<?> thunk) {
    String name = thunk.operator().name();
    long nanos = thunk.label().isPresent() ? durations.get(name, thunk.name()) : -1;
    nanos = nanos >= 0 ? nanos : durations.get(name, "");
    return nanos >= 0 ? nanos : thunk.operator().settings().auxiliary() ? 0 : UNKNOWN_NANOS;
  }

  /** Makes what has been measured the expectation for later work. */
  public void learn() {
    for (OfOperator costs : measured) {
      durations.put(costs.name, "", costs.totalNanos / costs.count);
      costs.totalNanos = 0;
      costs.count = 0;
    }
    measured.clear();
  }
}
