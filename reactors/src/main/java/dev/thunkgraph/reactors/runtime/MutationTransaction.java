package dev.thunkgraph.reactors.runtime;

import com.google.common.collect.Lists;
import dev.thunkgraph.reactors.Refusal;
import dev.thunkgraph.reactors.model.ClassModel;
import dev.thunkgraph.reactors.model.ModeModel;
import dev.thunkgraph.reactors.model.SignalBits;
import dev.thunkgraph.reactors.state.MutableValues;
import dev.thunkgraph.reactors.state.StateBackup;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One run of a mutation, as a transaction. It defers the mutation's edits, events and stop request,
 * and remembers the state that the body may change, so that a refused mutation leaves no trace.
 */
public final class MutationTransaction {
  private final DefinedInstance instance;
  private final @Nullable Object[] variablesBefore;
  private final int requestedBefore;
  private final boolean wasRequestedByReset;
  private final List<Runnable> effects = new ArrayList<>(0);
  private @Nullable StructureEdits edits;

  /** By index, for the variables whose objects the body has been given. */
  private Map<Integer, StateBackup> backups = Map.of();

  private boolean isRefused;

  public MutationTransaction(DefinedInstance instance) {
    this.instance = instance;
    ModeStates modes = instance.modes;
    variablesBefore = new Object[instance.layout.type.variables.size()];
    for (int i = 0; i < variablesBefore.length; i++) {
      variablesBefore[i] = instance.variable(i);
    }
    requestedBefore = modes == null ? ModeModel.NONE : modes.requested;
    wasRequestedByReset = modes != null && modes.isRequestedByReset;
  }

  public StructureEdits edits() {
    if (edits == null) {
      edits = new StructureEdits(instance);
    }
    return edits;
  }

  /** Backs up the object in a variable before the body gets it, and so can change it in place. */
  public void backUp(int variable, @Nullable Object value) {
    if (value != null && value == variablesBefore[variable] && !MutableValues.isScalar(value)) {
      backups = backups.isEmpty() ? new LinkedHashMap<>() : backups;
      backups.computeIfAbsent(variable, unused -> new StateBackup(value));
    }
  }

  /** Defers an effect until the mutation is accepted. */
  public void onCommit(Runnable effect) {
    effects.add(effect);
  }

  /** To be asked only after {@link #commit}. */
  public boolean isRefused() {
    return isRefused;
  }

  /** Applies the edits and effects, or rolls everything back and reports the refusal. */
  public void commit() {
    // A dormant reactor is shutting down, and could start no child.
    boolean isDormant = (instance.signals & SignalBits.DORMANT) != 0;
    String objection = edits != null && !isDormant ? edits.apply() : null;
    if (objection == null) {
      effects.forEach(Runnable::run);
    } else {
      rollBack(objection);
    }
    // An inlet may keep this object for as long as the program runs.
    edits = null;
    backups = Map.of();
    effects.clear();
  }

  private void rollBack(String objection) {
    isRefused = true;
    for (int i = 0; i < variablesBefore.length; i++) {
      instance.setVariable(i, variablesBefore[i]);
    }
    // Latest first: a later backup may have seen the body's changes to a part that both share.
    for (Map.Entry<Integer, StateBackup> backup : Lists.reverse(List.copyOf(backups.entrySet()))) {
      try {
        backup.getValue().restore();
      } catch (IllegalArgumentException e) {
        ClassModel type = instance.layout.type;
        throw type.error(
            "the mutation is refused, since "
                + objection
                + ", but the state "
                + type.variables.get(backup.getKey())
                + " cannot be put back as it was: "
                + e.getMessage());
      }
    }
    if (instance.modes != null) {
      instance.requestMode(requestedBefore, wasRequestedByReset);
    }
    instance.run.refuse(new Refusal(instance.path(), instance.run.tag(), objection));
  }
}
