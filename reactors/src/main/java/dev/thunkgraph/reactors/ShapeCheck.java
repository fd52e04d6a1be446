package dev.thunkgraph.reactors;

import java.lang.invoke.MethodType;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Checks that a saved instance fits a class, for a checkpoint whose hashes cannot be compared. */
final class ShapeCheck {
  private final PlannedInstance instance;
  private final ReactorClass type;
  private final Restoring restoring;

  ShapeCheck(PlannedInstance instance, Restoring restoring) {
    this.instance = instance;
    this.type = instance.layout.type;
    this.restoring = restoring;
  }

  static void checkParameters(Snapshots.Origin origin, ReactorClass type) {
    Set<String> names = new TreeSet<>();
    type.parameters.forEach(parameter -> names.add(parameter.name));
    require(origin.reactor().equals(type.name), type, "a " + origin.reactor() + " in its place");
    require(
        names.equals(origin.parameters().keySet()),
        type,
        "the parameters " + new TreeSet<>(origin.parameters().keySet()));
  }

  /** Its variables and modes. */
  void check(Snapshots.Origin origin, @Nullable Object state, @Nullable Object events) {
    checkParameters(origin, type);
    Map<?, ?> saved = new HashMap<>(state instanceof Map<?, ?> variables ? variables : Map.of());
    for (State<?> variable : type.variables) {
      Object value = saved.remove(variable.name);
      Class<?> declared = MethodType.methodType(variable.type).wrap().returnType();
      require(
          value == null ? variable.initial == null : declared.isInstance(restoring.thaw(value)),
          type,
          "no " + declared.getSimpleName() + " for the state " + variable.name);
    }
    require(saved.isEmpty(), type, "the state " + saved.keySet());
    Set<String> modes = new TreeSet<>();
    type.modes.forEach(mode -> modes.add(mode.name));
    Set<String> savedModes =
        events instanceof Snapshots.Schedule schedule ? schedule.modes().keySet() : Set.of();
    require(modes.equals(savedModes), type, "the modes " + new TreeSet<>(savedModes));
  }

  /** Its children and the sources of its events, once it is wired. */
  void checkParts(Set<String> files, @Nullable Object events) {
    for (String name : files) {
      require(
          !Snapshots.isChild(name) || InstancePaths.memberOf(instance, name) != null,
          type,
          "the child " + name);
    }
    if (events instanceof Snapshots.Schedule schedule) {
      Set<String> pending = new TreeSet<>(schedule.pending().keySet());
      instance.timetable.lines().forEach(line -> pending.remove(Saving.nameOf(line, instance)));
      require(pending.isEmpty(), type, "events of " + pending);
    }
  }

  private static void require(boolean fits, ReactorClass type, String found) {
    if (!fits) {
      throw new ProgramException(
          type.name + " has another shape than at the checkpoint, which has " + found);
    }
  }
}
