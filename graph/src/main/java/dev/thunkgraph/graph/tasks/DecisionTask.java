package dev.thunkgraph.graph.tasks;

import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.graph.nodes.ArmDecision;
import dev.thunkgraph.graph.nodes.ArmState;
import dev.thunkgraph.graph.nodes.GraphNode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A task that shows the newly finished arguments of a race, a branch or an attempt to its {@link
 * ArmDecision}, which may call a user's decider.
 */
public final class DecisionTask extends RunnableTask {
  public final ArmState arms;
  private final List<ArmDecision.Arrival> arrivals;
  private final boolean isLast;
  private boolean hasShown;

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

  /** Once it has run: what its computation goes on with, if that is known and may be stored. */
  public @Nullable Thunk<?> storableAnswer() {
    return arms.decision.basis().isStorable() ? arms.decision.answer() : null;
  }

  /** It may be put back once it has decided, and then decides no more. */
  @Override
  public Thunk<?> perform(TaskRunner runner) {
    if (!hasShown) {
      hasShown = true;
      arms.decision.show(arrivals, isLast, runner.keys);
    }
    return NOTHING;
  }
}
