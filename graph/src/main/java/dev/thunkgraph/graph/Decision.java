package dev.thunkgraph.graph;

import java.util.List;

/** Shows the {@link Verdict} of a computation the arguments that have finished since the last. */
final class Decision extends Task {
  private final Arms arms;
  private final List<Verdict.Arrival> arrivals;
  private final boolean isLast;

  Decision(Reducer graph, Node node, Arms arms, boolean isLast) {
    super(graph, node, null, 0);
    this.arms = arms;
    this.arrivals = arms.takeArrived();
    this.isLast = isLast;
  }

  @Override
  public Kind kind() {
    return Kind.DECIDE;
  }

  @Override
  Thunk<?> perform(TaskRunner runner) {
    arms.verdict.show(arrivals, isLast, runner.keys);
    return NOTHING;
  }

  @Override
  void deliver(Thunk<?> nothing) {
    passOnBasis();
    arms.isDecided = arms.verdict.isSettled();
    graph.outcomes.decideIfDue(node, arms);
  }
}
