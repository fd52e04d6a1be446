package dev.thunkgraph.reactors.model;

import dev.thunkgraph.reactors.Body;
import dev.thunkgraph.reactors.Reaction;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A reaction or a mutation, with the ports, timers and actions that decide when it runs.
 *
 * @param index its position among the reactions of its class
 * @param mode the mode that declares it
 * @param planMode the mode in whose plan it stands. A shutdown reaction stands in every plan
 * @param signals the {@link SignalBits} among its triggers
 * @param handler runs in place of the body when the deadline is missed
 */
public record ReactionModel(
    Reaction<?> declaration,
    int index,
    int mode,
    int planMode,
    boolean isMutation,
    int signals,
    List<Use> triggers,
    List<Use> sources,
    List<Use> effects,
    Body<?> body,
    @Nullable Delay deadline,
    Body<?> handler) {
  /** A port, timer or action that a reaction names. */
  public record Use(int id, int mode, boolean isPort) {}

  /** Whether it is part of the plan of this mode. */
  public boolean belongsTo(int activeMode) {
    return planMode == ModeModel.NONE || planMode == activeMode;
  }

  @Override
  public String toString() {
    return declaration.toString();
  }
}
