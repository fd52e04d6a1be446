package dev.thunkgraph.reactors.snapshot;

import static java.util.Objects.requireNonNull;

import dev.thunkgraph.reactors.ProgramException;
import dev.thunkgraph.reactors.model.ClassModel;
import dev.thunkgraph.reactors.model.EventModel;
import dev.thunkgraph.reactors.model.ModeModel;
import dev.thunkgraph.reactors.model.ParameterModel;
import dev.thunkgraph.reactors.model.StateModel;
import dev.thunkgraph.reactors.plan.ClassLayout;
import dev.thunkgraph.reactors.plan.InstanceStructure;
import dev.thunkgraph.reactors.plan.Member;
import dev.thunkgraph.reactors.plan.Wire;
import dev.thunkgraph.reactors.runtime.DefinedInstance;
import dev.thunkgraph.reactors.runtime.EventSource;
import dev.thunkgraph.reactors.runtime.Instance;
import dev.thunkgraph.reactors.runtime.InstancePaths;
import dev.thunkgraph.reactors.state.MutableValues;
import dev.thunkgraph.reactors.time.Ticks;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Checks that a saved instance has the shape of its class, which may have been edited or given
 * other arguments since: the same variables, modes and children, and a place for each pending
 * event. The reader calls each check before it restores that part.
 */
final class CompatibilityCheck {
  private final DefinedInstance instance;
  private final ClassModel type;
  private final SnapshotReader reader;

  CompatibilityCheck(DefinedInstance instance, SnapshotReader reader) {
    this.instance = instance;
    this.type = instance.layout.type;
    this.reader = reader;
  }

  /** For a child that a mutation has created, whose arguments cannot be worked out again. */
  static void checkParameters(
      SnapshotFormat.Origin origin, ClassModel type, SnapshotReader reader) {
    Set<String> saved = new TreeSet<>(origin.parameters().keySet());
    for (ParameterModel parameter : type.parameters) {
      Object value = origin.parameters().get(parameter.name());
      if (value == null || !parameter.type().isInstance(reader.thaw(value))) {
        throw differs(
            type.name,
            "no " + parameter.type().getSimpleName() + " for the parameter " + parameter);
      }
      saved.remove(parameter.name());
    }
    if (!saved.isEmpty()) {
      throw differs(type.name, "the parameters " + saved);
    }
  }

  /** Checks the instance's modes and variables. */
  void checkState(Map<?, ?> variables, Map<String, SnapshotFormat.ModeState> savedModes) {
    Set<String> modes = new TreeSet<>();
    type.modes.forEach(mode -> modes.add(mode.name()));
    require(modes.equals(savedModes.keySet()), "the modes " + new TreeSet<>(savedModes.keySet()));
    Map<?, ?> saved = new HashMap<>(variables);
    for (StateModel variable : type.variables) {
      Object value = saved.remove(variable.name());
      boolean hasStarted =
          variable.mode() == ModeModel.NONE
              || requireNonNull(savedModes.get(type.modes.get(variable.mode()).name()))
                  .hasStarted();
      boolean fits =
          value == null
              ? variable.initial() == null || !hasStarted
              : value == MutableValues.Nothing.NULL
                  || variable.type().isInstance(reader.thaw(value));
      require(fits, "no " + variable.type().getSimpleName() + " for the state " + variable.name());
    }
    require(saved.isEmpty(), "the state " + saved.keySet());
  }

  /**
   * A mutated instance goes on with the wires that it had, so its class must declare the same ones
   * as before.
   */
  void checkDeclaredWires(Object declared) {
    require(
        declared.equals(SnapshotWriter.links(instance.layout.wires, instance)),
        "mutated other connections than those that are declared now");
  }

  /** Checks the wires of a mutated instance, which must have been restored. */
  void checkWiring(InstanceStructure structure) {
    require(structure.keepsToInterface(), "wires that exceed the causality interface");
  }

  /** Checks its children and its events. Its wiring and its events must have been restored. */
  void checkParts(Set<String> files, Map<String, List<SnapshotFormat.Event>> pending) {
    for (String name : files) {
      require(
          !SnapshotFormat.isChild(name) || InstancePaths.memberOf(instance, name) != null,
          "the child " + name);
    }
    for (Member member : instance.layout.members) {
      boolean mayBeGone =
          !instance.hasStarted(member.mode)
              || requireNonNull(member.declaration).isRecursive()
              || (instance.structure != null && !instance.structure.has(member));
      require(mayBeGone || files.contains(member.name), "no child " + member.name);
    }
    Set<String> unclaimed = new TreeSet<>(pending.keySet());
    for (EventSource source : instance.events.eventSources()) {
      String name = SnapshotWriter.nameOf(source, instance);
      unclaimed.remove(name);
      if (source.origin instanceof EventModel.OfTimer timer) {
        require(
            source.time != Ticks.NEVER || !isStillToFire(timer), "no event of the timer " + name);
      } else {
        Class<?> payload = payloadOf(source);
        source
            .events()
            .values()
            .forEach(
                value ->
                    require(
                        payload.isInstance(value),
                        "no " + payload.getSimpleName() + " for an event of " + name));
      }
    }
    require(unclaimed.isEmpty(), "events of " + unclaimed);
  }

  private boolean isStillToFire(EventModel.OfTimer timer) {
    long offset = timer.offset().ticks(instance.parameters);
    long period = timer.period().ticks(instance.parameters);
    return instance.hasStarted(timer.mode())
        && offset != Ticks.NEVER
        && ((period > 0 && period != Ticks.NEVER)
            || offset > instance.localTag(timer.mode()).time());
  }

  private Class<?> payloadOf(EventSource source) {
    if (source.origin instanceof EventModel.OfAction action) {
      return action.handler() == null ? action.type() : Object.class;
    }
    long end = ((Wire) source.origin).to;
    int index = Wire.memberOf(end);
    List<? extends @Nullable Member> members =
        instance.structure == null ? instance.layout.members : instance.structure.members;
    ClassLayout holder =
        index == Member.SELF ? instance.layout : requireNonNull(members.get(index)).layout;
    return holder.portAt(Wire.slotOf(end)).type();
  }

  private void require(boolean fits, String found) {
    if (!fits) {
      throw differs(instance, found);
    }
  }

  static ProgramException differs(Instance instance, String found) {
    return differs(instance.shortPath() + " (" + instance.layout.type + ")", found);
  }

  private static ProgramException differs(String what, String found) {
    return new ProgramException(
        what + " has another shape than at the checkpoint, which has " + found);
  }
}
