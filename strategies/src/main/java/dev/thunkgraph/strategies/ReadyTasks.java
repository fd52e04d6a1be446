package dev.thunkgraph.strategies;

import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.ExecutionGraph;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Task;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The tasks that wait for a thread. Cheap ones run as they come, on one thread, in between opening
 * the graph. Costly ones run by rank, on all threads.
 *
 * <p>A rank means little until the graph is open, so a costly task waits while that goes on, for
 * about as long as the task itself will take. Tasks that are no longer demanded stay in the queues
 * until they come up.
 */
final class ReadyTasks {
  private static final int MOST_PATIENCE = 1 << 16;
  private static final int FIRST_PATIENCE = 1 << 13;
  private static final float NANOS_PER_STEP = 1_000;

  private static final float BATCH_NANOS = 200_000;

  private record Rank(int priority, long urgency) implements Comparable<Rank> {
    @Override
    public int compareTo(Rank other) {
      return priority != other.priority
          ? Integer.compare(other.priority, priority)
          : Long.compare(other.urgency, urgency);
    }
  }

  private final ExecutionGraph graph;
  private final Strategy strategy;
  private final Costs costs;
  private final ToLongFunction<Application<?>> expectedNanos;

  private final ArrayDeque<Task> cheap = new ArrayDeque<>();
  private final ArrayDeque<Task> blocking = new ArrayDeque<>();
  private final List<Task> unranked = new ArrayList<>();
  private final TreeMap<Rank, ArrayDeque<Task>> ranked = new TreeMap<>();

  /** How many queued tasks have a priority, which not even a cheap task may jump. */
  private int prioritized;

  /** How many cheap steps the costly tasks will wait, and have waited. */
  private int patience;

  private int waited;

  ReadyTasks(ExecutionGraph graph, Strategy strategy, Costs costs) {
    this.graph = graph;
    this.strategy = strategy;
    this.costs = costs;
    this.expectedNanos = costs::expectedNanos;
  }

  void add(Task task) {
    Operator.Settings settings = task.operator().settings();
    if (settings.blocking()) {
      blocking.add(task);
    } else if (isCheap(task)) {
      cheap.add(task);
    } else {
      float nanos = costs.of(task.operator()).nextNanos();
      prioritized += settings.priority() != 0 ? 1 : 0;
      patience = nanos < 0 ? FIRST_PATIENCE : (int) Math.min(MOST_PATIENCE, nanos / NANOS_PER_STEP);
      unranked.add(task);
    }
  }

  private boolean isCheap(Task task) {
    return prioritized == 0
        && costs.of(task.operator()).isCheap()
        && task.operator().settings().priority() == 0;
  }

  boolean hasCheap() {
    return !cheap.isEmpty();
  }

  boolean hasCostly() {
    return !unranked.isEmpty() || !ranked.isEmpty();
  }

  /** Counts one cheap step, unless it is a costly task's turn. */
  boolean mayStep() {
    return !hasCostly() || waited++ < (prioritized > 0 ? MOST_PATIENCE : patience);
  }

  @Nullable Task pollCheap() {
    return cheap.poll();
  }

  @Nullable Task pollBlocking() {
    return blocking.poll();
  }

  /** The most urgent costly task. Those that have turned out to be cheap move to that queue. */
  @Nullable Task pollCostly() {
    waited = 0;
    if (!unranked.isEmpty()) {
      rankAll();
    }
    while (!ranked.isEmpty()) {
      Map.Entry<Rank, ArrayDeque<Task>> first = ranked.firstEntry();
      Task task = first.getValue().remove();
      if (first.getValue().isEmpty()) {
        ranked.remove(first.getKey());
      }
      if (isCheap(task)) {
        cheap.add(task);
      } else {
        prioritized -= first.getKey().priority != 0 ? 1 : 0;
        if (graph.isReady(task)) {
          return task;
        }
      }
    }
    return null;
  }

  /** {@code first}, and the tasks of its operator that come next, started; or too few to batch. */
  List<Task> pollAlike(Task first, int threads) {
    Operator operator = first.operator();
    if (ranked.isEmpty()
        || prioritized > 0
        || operator.kind() != Operator.Kind.FUNCTION
        || operator.settings().timeout().isPresent()
        || costs.of(operator).recentNanos() < 0) {
      return List.of();
    }
    ArrayDeque<Task> next = ranked.firstEntry().getValue();
    int size =
        (int)
            Math.min(BATCH_NANOS / costs.of(operator).recentNanos(), next.size() / (2f * threads));
    List<Task> tasks = new ArrayList<>(List.of(first));
    while (tasks.size() < size && next.size() > 1 && next.element().operator() == operator) {
      Task task = next.remove();
      if (graph.start(task)) {
        tasks.add(task);
      }
    }
    return tasks;
  }

  private void rankAll() {
    boolean isAlone = unranked.size() == 1 && ranked.isEmpty();
    for (Task task : unranked) {
      long urgency =
          isAlone || !graph.isReady(task)
              ? 0
              : strategy.urgency(task.thunk(), graph.remainingPath(task, expectedNanos));
      ranked
          .computeIfAbsent(
              new Rank(task.operator().settings().priority(), urgency), rank -> new ArrayDeque<>(2))
          .add(task);
    }
    unranked.clear();
  }
}
