package dev.thunkgraph.reactors.snapshot;

import dev.thunkgraph.reactors.ProgramException;
import dev.thunkgraph.reactors.model.ClassModel;
import dev.thunkgraph.reactors.model.StateModel;
import dev.thunkgraph.reactors.runtime.DefinedInstance;
import dev.thunkgraph.reactors.runtime.InstancePaths;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Checks that a saved instance has the parameters, variables, modes, children and event sources of
 * its class. It replaces the comparison of hashes for a checkpoint of the first release, whose
 * hashes were computed differently.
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

  static void checkParameters(SnapshotFormat.Origin origin, ClassModel type) {
    Set<String> names = new TreeSet<>();
    type.parameters.forEach(parameter -> names.add(parameter.name()));
    require(origin.reactor().equals(type.name), type, "a " + origin.reactor() + " in its place");
    require(
        names.equals(origin.parameters().keySet()),
        type,
        "the parameters " + new TreeSet<>(origin.parameters().keySet()));
  }

  /** Checks the instance's parameters, variables and modes. */
  void check(SnapshotFormat.Origin origin, @Nullable Object state, @Nullable Object events) {
    checkParameters(origin, type);
    Map<?, ?> saved = new HashMap<>(state instanceof Map<?, ?> variables ? variables : Map.of());
    for (StateModel variable : type.variables) {
      Object value = saved.remove(variable.name());
      Class<?> declared = variable.type();
      require(
          value == null ? variable.initial() == null : declared.isInstance(reader.thaw(value)),
          type,
          "no " + declared.getSimpleName() + " for the state " + variable.name());
    }
    require(saved.isEmpty(), type, "the state " + saved.keySet());
    Set<String> modes = new TreeSet<>();
    type.modes.forEach(mode -> modes.add(mode.name()));
    Set<String> savedModes =
        events instanceof SnapshotFormat.Schedule schedule ? schedule.modes().keySet() : Set.of();
    require(modes.equals(savedModes), type, "the modes " + new TreeSet<>(savedModes));
  }

  /** Checks its children and the sources of its events. Its wiring must have been restored. */
  void checkParts(Set<String> files, @Nullable Object events) {
    for (String name : files) {
      require(
          !SnapshotFormat.isChild(name) || InstancePaths.memberOf(instance, name) != null,
          type,
          "the child " + name);
    }
    if (events instanceof SnapshotFormat.Schedule schedule) {
      Set<String> pending = new TreeSet<>(schedule.pending().keySet());
      instance
          .events
          .eventSources()
          .forEach(eventSource -> pending.remove(SnapshotWriter.nameOf(eventSource, instance)));
      require(pending.isEmpty(), type, "events of " + pending);
    }
  }

  private static void require(boolean fits, ClassModel type, String found) {
    if (!fits) {
      throw new ProgramException(
          type.name + " has another shape than at the checkpoint, which has " + found);
    }
  }
}
