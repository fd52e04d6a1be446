package dev.thunkgraph.graph.nodes;

import dev.thunkgraph.graph.Application;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/**
 * What the graph's owner keeps for a computation that can end before all its arguments have: a
 * race, a branch or an attempt. The arguments are its <i>arms</i>. Its tasks work on the {@link
 * ArmDecision}.
 */
public final class ArmState {
  public final ArmDecision decision;

  /** The arms that the policy has left unopened. */
  public final BitSet deferred = new BitSet(0);

  /** The outcomes that the decision has yet to be shown. */
  public List<ArmDecision.Arrival> arrived = new ArrayList<>(1);

  public boolean isDecided;

  /** How many arms were unfinished when {@code StarvedArmSearch} last looked. */
  public int lastSeenWaiting;

  public ArmState(Application<?> thunk) {
    decision = new ArmDecision(thunk);
  }

  public List<ArmDecision.Arrival> takeArrived() {
    List<ArmDecision.Arrival> taken = arrived;
    arrived = new ArrayList<>(1);
    return taken;
  }
}
