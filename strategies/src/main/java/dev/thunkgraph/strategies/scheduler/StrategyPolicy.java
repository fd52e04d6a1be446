package dev.thunkgraph.strategies.scheduler;

import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.ComputationId;
import dev.thunkgraph.graph.ExecutionGraph;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.core.ReductionPolicy;
import java.util.PriorityQueue;
import java.util.concurrent.TimeUnit;

/**
 * Adapts the engine's {@link dev.thunkgraph.strategies.Strategy} and options to the questions that
 * the graph asks, and opens the arms of races that the strategy has delayed when their time comes.
 */
final class StrategyPolicy implements ReductionPolicy {
  private static final long LONGEST_DELAY = Long.MAX_VALUE / 4;

  private record Delayed(long dueNanos, ComputationId id, Application<?> race, int arm)
      implements Comparable<Delayed> {
    @Override
    public int compareTo(Delayed other) {
      return Long.signum(dueNanos - other.dueNanos);
    }
  }

  private final EngineOptions options;
  private final PriorityQueue<Delayed> delayed = new PriorityQueue<>();

  StrategyPolicy(EngineOptions options) {
    this.options = options;
  }

  @Override
  public boolean endsEarly(Operator operator, boolean failed) {
    if (failed && options.dryRun()) {
      return false;
    }
    return operator.kind() == Operator.Kind.SHORT_CIRCUITING
        ? options.strategy().endsEarly(operator)
        : !options.keepGoing();
  }

  @Override
  public boolean defers(ComputationId id, Application<?> race, int arm) {
    long nanos = TimeUnit.NANOSECONDS.convert(options.strategy().delay(race, arm));
    return nanos > 0
        && delayed.add(
            new Delayed(System.nanoTime() + Math.min(nanos, LONGEST_DELAY), id, race, arm));
  }

  void openDueArms(ExecutionGraph graph, long now) {
    if (!graph.hasRace()) {
      delayed.clear();
    }
    while (!delayed.isEmpty() && now - delayed.element().dueNanos >= 0) {
      Delayed due = delayed.remove();
      graph.openArm(due.id, due.race, due.arm);
    }
  }
}
