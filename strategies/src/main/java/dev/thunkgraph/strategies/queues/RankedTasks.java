package dev.thunkgraph.strategies.queues;

import dev.thunkgraph.graph.ExecutionGraph;
import dev.thunkgraph.graph.Task;
import dev.thunkgraph.graph.memo.Observed;
import dev.thunkgraph.graph.tasks.RunnableTask;
import dev.thunkgraph.strategies.Strategy;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The ready tasks that are worth another thread, most urgent first.
 *
 * <p>Once unconsumed results take much memory, and until the queue has run empty, the order is
 * depth first instead: consumers, then what the latest outcome has made ready. If memory fills even
 * so, tasks with large results wait while anything else is running.
 */
public final class RankedTasks {
  private record Ranked(
      RunnableTask task,
      int priority,
      long urgency,
      int weight,
      boolean consumes,
      long outcome,
      long number) {}

  private static final Comparator<Ranked> BY_URGENCY =
      (a, b) ->
          a.priority != b.priority
              ? Integer.compare(b.priority, a.priority)
              : a.urgency != b.urgency
                  ? Long.compare(b.urgency, a.urgency)
                  : a.weight != b.weight
                      ? Integer.compare(b.weight, a.weight)
                      : Long.compare(a.number, b.number);

  private static final Comparator<Ranked> DEPTH_FIRST =
      (a, b) ->
          a.consumes != b.consumes
              ? Boolean.compare(b.consumes, a.consumes)
              : a.outcome != b.outcome
                  ? Long.compare(b.outcome, a.outcome)
                  : Long.compare(a.number, b.number);

  private final ExecutionGraph graph;
  private final Strategy strategy;
  private final CostModel costs;
  private final MemoryBudget memory;

  /** A rank means little until the graph is open, so it is worked out as late as can be. */
  private final List<Ranked> unranked = new ArrayList<>();

  private Comparator<Ranked> order = BY_URGENCY;
  private PriorityQueue<Ranked> producers = new PriorityQueue<>(order);
  private PriorityQueue<Ranked> others = new PriorityQueue<>(order);
  private long added;
  private long outcomes;
  private int prioritized;

  public RankedTasks(
      ExecutionGraph graph, Strategy strategy, CostModel costs, MemoryBudget memory) {
    this.graph = graph;
    this.strategy = strategy;
    this.costs = costs;
    this.memory = memory;
  }

  public void add(RunnableTask task) {
    int priority = task.operator().settings().priority();
    prioritized += priority != 0 ? 1 : 0;
    unranked.add(
        new Ranked(task, priority, 0, weightOf(task), task.consumesLarge(), outcomes, added++));
  }

  private static int weightOf(RunnableTask task) {
    return task.kind() == Task.Kind.RUN && task.operator().body() instanceof Observed body
        ? body.weight(task.arguments())
        : 0;
  }

  /** An operator has run. */
  public void onOutcome() {
    outcomes++;
  }

  int size() {
    return unranked.size() + producers.size() + others.size();
  }

  /** Whether a task has a priority, which not even a cheap one may jump. */
  boolean hasPriorities() {
    return prioritized > 0;
  }

  /** Whether the next {@link #poll} would go by the durations of earlier runs. */
  public boolean needsDurations() {
    return !unranked.isEmpty() && size() > 1;
  }

  /** Whether {@link #poll} may give a task. */
  public boolean hasNext(BooleanSupplier isAnyRunning) {
    return !unranked.isEmpty() || !others.isEmpty() || mayProduce(isAnyRunning);
  }

  private boolean mayProduce(BooleanSupplier isAnyRunning) {
    return !producers.isEmpty() && !(memory.isFull() && isAnyRunning.getAsBoolean());
  }

  /** The next task, which may no longer be ready; null if none may start. */
  public @Nullable RunnableTask poll(BooleanSupplier isAnyRunning) {
    if (order == BY_URGENCY && memory.isShort()) {
      setOrder(DEPTH_FIRST);
    }
    rankAll();
    // An operator is known to make large results only once it has run.
    while (!others.isEmpty() && isProducer(others.element())) {
      producers.add(others.remove());
    }
    boolean takesProducer =
        mayProduce(isAnyRunning)
            && (others.isEmpty() || order.compare(producers.element(), others.element()) < 0);
    Ranked next = takesProducer ? producers.poll() : others.poll();
    if (order == DEPTH_FIRST && size() == 0) {
      setOrder(BY_URGENCY);
    }
    prioritized -= next != null && next.priority != 0 ? 1 : 0;
    return next == null ? null : next.task;
  }

  private boolean isProducer(Ranked ranked) {
    return !ranked.consumes && costs.of(ranked.task).hasLargeResults();
  }

  private void setOrder(Comparator<Ranked> newOrder) {
    List<Ranked> all = new ArrayList<>(producers);
    all.addAll(others);
    order = newOrder;
    producers = new PriorityQueue<>(order);
    others = new PriorityQueue<>(order);
    others.addAll(all);
  }

  private void rankAll() {
    boolean isAlone = size() == 1;
    for (Ranked each : unranked) {
      long urgency = isAlone || order == DEPTH_FIRST ? 0 : urgencyOf(each.task);
      others.add(
          new Ranked(
              each.task,
              each.priority,
              urgency,
              each.weight,
              each.consumes,
              each.outcome,
              each.number));
    }
    unranked.clear();
  }

  private long urgencyOf(RunnableTask task) {
    if (task.kind() != Task.Kind.RUN || !graph.isReady(task)) {
      return Long.MAX_VALUE;
    }
    // Finding the path would take longer than a quick task does.
    long nanos = costs.of(task).isQuick() ? 0 : graph.remainingPath(task, costs::expectedNanos);
    return task.isInRace()
        ? strategy.urgencyInRace(task.thunk(), nanos)
        : strategy.urgency(task.thunk(), nanos);
  }
}
