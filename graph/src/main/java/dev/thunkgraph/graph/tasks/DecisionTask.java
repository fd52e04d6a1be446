package dev.thunkgraph.graph.tasks;

import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.graph.nodes.ArmDecision;
import dev.thunkgraph.graph.nodes.ArmState;
import dev.thunkgraph.graph.nodes.GraphNode;
import java.util.List;

/**
 * A task that shows the newly finished arguments of a race, a branch or an attempt to its {@link
 * ArmDecision}, which may call a user's decider.
 */
public final class DecisionTask extends RunnableTask {
  public final ArmState arms;
  private final List<ArmDecision.Arrival> arrivals;
  private final boolean isLast;

  public DecisionTask(TaskEnvironment environment, GraphNode node, ArmState arms, boolean isLast) {
    super(environment, node, null, 0);
    this.arms = arms;
    this.arrivals = arms.takeArrived();
    this.isLast = isLast;
  }

  @Override
  public Kind kind() {
    return Kind.DECIDE;
  }

  @Override
  public Thunk<?> perform(TaskRunner runner) {
    arms.decision.show(arrivals, isLast, runner.keys);
    return NOTHING;
  }
}
