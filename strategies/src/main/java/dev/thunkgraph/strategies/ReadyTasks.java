package dev.thunkgraph.strategies;

import dev.thunkgraph.graph.ExecutionGraph;
import dev.thunkgraph.graph.Task;
import java.util.ArrayDeque;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The tasks that wait for a thread. The graph's own tasks and the cheap ones run as they come, in
 * between opening the graph. Costly ones run by rank. Tasks that are no longer demanded stay in the
 * queues until they come up.
 */
final class ReadyTasks implements Strategy.Backlog {
  private static final int MOST_PATIENCE = 1 << 16;
  private static final int FIRST_PATIENCE = 1 << 13;

  /** A task of unknown cost does not wait once so many steps have brought no other. */
  private static final int STEPS_IN_VAIN = 1 << 9;

  private static final float NANOS_PER_STEP = 1_000;

  /** Look-ups, keys and decisions, which may make other work needless. */
  final ArrayDeque<Task> urgent = new ArrayDeque<>();

  final ArrayDeque<Task> cheap = new ArrayDeque<>();
  final ArrayDeque<Task> blocking = new ArrayDeque<>();
  final RankedTasks costly;

  private final Strategy strategy;
  private final int threads;
  private final Costs costs;
  private final MemoryBudget memory;

  /** How many cheap steps the costly tasks are to wait, and have waited. */
  private int patience;

  private int waited;
  private int vainAt;
  private boolean isInRace;

  ReadyTasks(ExecutionGraph graph, Engine.Options options, Costs costs, MemoryBudget memory) {
    this.strategy = options.strategy();
    this.threads = options.threads();
    this.costs = costs;
    this.memory = memory;
    this.costly = new RankedTasks(graph, strategy, costs, memory);
  }

  void add(Task task) {
    Cost cost = costs.of(task);
    if (task.kind() != Task.Kind.RUN && !cost.hasLargeResults()) {
      urgent.add(task);
    } else if (task.kind() == Task.Kind.RUN && task.operator().settings().blocking()) {
      blocking.add(task);
    } else if (isCheap(task, cost)) {
      cheap.add(task);
    } else {
      float nanos = cost.nextNanos();
      patience = nanos < 0 ? FIRST_PATIENCE : (int) Math.min(MOST_PATIENCE, nanos / NANOS_PER_STEP);
      vainAt = nanos < 0 ? waited + STEPS_IN_VAIN : Integer.MAX_VALUE;
      isInRace = task.isInRace();
      costly.add(task);
    }
  }

  boolean isCheap(Task task, Cost cost) {
    return cost.isCheap()
        && !cost.hasLargeResults()
        && !costly.hasPriorities()
        && task.retried() == 0
        && task.operator().settings().priority() == 0;
  }

  /** Counts a cheap task that goes ahead of the costly ones, unless it is their turn. */
  boolean mayRunCheap() {
    return !isOverdue() && ++waited > 0;
  }

  /** Likewise, a computation that is opened. */
  boolean mayOpen() {
    return waited < MOST_PATIENCE && strategy.opensAhead(this) && ++waited > 0;
  }

  /** The most urgent costly task. One that has turned out to be cheap moves to that queue. */
  @Nullable Task pollCostly(BooleanSupplier isAnyRunning) {
    waited = 0;
    vainAt = vainAt == Integer.MAX_VALUE ? vainAt : STEPS_IN_VAIN;
    Task task = costly.poll(isAnyRunning);
    for (; task != null && isCheap(task, costs.of(task)); task = costly.poll(isAnyRunning)) {
      cheap.add(task);
    }
    return task;
  }

  @Override
  public int size() {
    return costly.size();
  }

  @Override
  public int threads() {
    return threads;
  }

  @Override
  public boolean isInRace() {
    return isInRace;
  }

  @Override
  public boolean isOverdue() {
    return waited >= (costly.hasPriorities() ? MOST_PATIENCE : Math.min(patience, vainAt));
  }

  @Override
  public boolean isShortOfRoom() {
    return memory.isShort();
  }
}
