package dev.thunkgraph.reactors.snapshot;

import static java.util.Objects.requireNonNull;

import dev.thunkgraph.graph.live.LiveComputations.Replacement;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.reactors.ProgramException;
import dev.thunkgraph.reactors.model.ClassModel;
import dev.thunkgraph.reactors.model.Delay;
import dev.thunkgraph.reactors.model.ModeModel;
import dev.thunkgraph.reactors.model.ParameterModel;
import dev.thunkgraph.reactors.model.StateModel;
import dev.thunkgraph.reactors.plan.InstanceStructure;
import dev.thunkgraph.reactors.plan.Member;
import dev.thunkgraph.reactors.plan.Wire;
import dev.thunkgraph.reactors.runtime.DefinedInstance;
import dev.thunkgraph.reactors.runtime.EventSource;
import dev.thunkgraph.reactors.runtime.Instance;
import dev.thunkgraph.reactors.runtime.InstanceEvents;
import dev.thunkgraph.reactors.runtime.InstancePaths;
import dev.thunkgraph.reactors.runtime.ModeStates;
import dev.thunkgraph.reactors.runtime.NativeInstance;
import dev.thunkgraph.reactors.runtime.RunState;
import dev.thunkgraph.reactors.runtime.SpacedEventSource;
import dev.thunkgraph.reactors.state.MutableValues;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Restores the instances of a program from a snapshot, and adds them to the engine's graph under
 * new ids. It refuses a snapshot of another program.
 */
public final class SnapshotReader {
  private static final int REMEMBERED = 4096;

  private record Restored(Instance instance, Tree snapshot) {}

  private final RunState run;
  private final Function<String, Optional<Class<?>>> classes;
  private final Map<TreeEntry, Value> values = new HashMap<>();
  private final Map<Tree, Map<String, TreeEntry>> folders = new HashMap<>();

  /** Children before their parents. */
  private final List<Restored> restored = new ArrayList<>();

  /**
   * Whether the checkpoint's hashes cannot be compared, so that each instance gets a {@link
   * CompatibilityCheck}.
   */
  private boolean checksCompatibility;

  public SnapshotReader(RunState run) {
    this.run = run;
    this.classes = SnapshotFormat.withReleasedNames(run.program.classFinder());
  }

  public <T> T position(Tree snapshot, Class<T> type) {
    Object position = read(list(snapshot), SnapshotFormat.POSITION);
    if (!type.isInstance(position)) {
      throw new ProgramException(snapshot + " is not a checkpoint of a reactor program");
    }
    return type.cast(position);
  }

  public Instance root(Tree snapshot, Member member, Object[] parameters, boolean hasStarted) {
    Map<String, TreeEntry> files = list(snapshot);
    checkClass(origin(files), List.of(member.layout.type), member.name);
    Object[] saved = parameters(origin(files), member.layout.type);
    for (ParameterModel parameter : member.layout.type.parameters) {
      if (!MutableValues.encode(saved[parameter.index()])
          .equals(MutableValues.encode(parameters[parameter.index()]))) {
        throw member.layout.type.error(
            "the checkpoint has "
                + parameter
                + " = "
                + saved[parameter.index()]
                + ", not "
                + parameters[parameter.index()]);
      }
    }
    Instance root = Instance.create(run, null, member, parameters);
    try {
      if (hasStarted) {
        restore(root, snapshot);
      }
    } catch (RuntimeException | Error e) {
      run.close(root);
      throw e;
    }
    if (checksCompatibility) {
      System.err.println(
          "thunkgraph: the checkpoint is from an earlier release, so its code cannot be compared with"
              + " that of "
              + member.layout.type.name
              + ". It resumes because its state has the program's shape.");
    }
    run.flush();
    run.graph.rewrite(
        live -> {
          for (Restored each : restored) {
            live.restore(new Replacement(each.instance.id(), each.instance.content), each.snapshot);
          }
          return restored;
        });
    return root;
  }

  private void restore(Instance instance, Tree snapshot) {
    Map<String, TreeEntry> files = list(snapshot);
    Map<String, TreeEntry> own = new HashMap<>(files);
    own.keySet().removeIf(SnapshotFormat::isChild);
    instance.content = Map.copyOf(own);
    instance.signals = 0;
    instance.hasChanged = false;
    Object state = read(files, SnapshotFormat.STATE);
    if (state instanceof SnapshotFormat.Native != instance instanceof NativeInstance) {
      throw new ProgramException(
          instance.shortPath() + " must run behind the ABI, or not, as it did at the checkpoint");
    }
    if (instance instanceof NativeInstance it && state instanceof SnapshotFormat.Native saved) {
      it.last = saved.last();
      it.skew = saved.skew();
      it.instantiate(Optional.of(thaw(saved.snapshot())));
    } else if (instance instanceof DefinedInstance planned) {
      if (checksCompatibility) {
        new CompatibilityCheck(planned, this)
            .check(origin(files), state, read(files, SnapshotFormat.EVENTS));
      }
      if (state instanceof Map<?, ?> variables) {
        for (StateModel variable : planned.layout.type.variables) {
          Object value = variables.get(variable.name());
          planned.setVariable(variable.index(), value == null ? null : thaw(value));
        }
      }
      if (read(files, SnapshotFormat.WIRING) instanceof SnapshotFormat.Wiring wiring) {
        rewire(planned, wiring, files);
      }
      if (read(files, SnapshotFormat.EVENTS) instanceof SnapshotFormat.Schedule schedule) {
        reschedule(planned, schedule);
      }
      if (checksCompatibility) {
        new CompatibilityCheck(planned, this)
            .checkParts(files.keySet(), read(files, SnapshotFormat.EVENTS));
      }
      restoreChildren(planned, files);
    }
    instance.updateNext();
    restored.add(new Restored(instance, snapshot));
  }

  private void restoreChildren(DefinedInstance parent, Map<String, TreeEntry> files) {
    for (Map.Entry<String, TreeEntry> entry : files.entrySet()) {
      if (SnapshotFormat.isChild(entry.getKey()) && entry.getValue() instanceof Tree folder) {
        Member member = requireNonNull(InstancePaths.memberOf(parent, entry.getKey()));
        Instance child =
            parent.addChild(member, parameters(origin(list(folder)), member.layout.type));
        restore(child, folder);
        parent.events.requeue(child);
      }
    }
  }

  private void rewire(
      DefinedInstance instance, SnapshotFormat.Wiring wiring, Map<String, TreeEntry> files) {
    InstanceStructure structure = new InstanceStructure(instance.layout);
    instance.structure = structure;
    structure.isMutated = true;
    wiring.deleted().forEach(name -> structure.remove(requireNonNull(structure.byName.get(name))));
    List<ClassModel> candidates = instance.layout.type.created;
    for (String name : wiring.created()) {
      SnapshotFormat.Origin origin = origin(list((Tree) requireNonNull(files.get(name))));
      ClassModel type = checkClass(origin, candidates, name);
      structure.add(
          structure.reserve(name, run.program.layouts().of(type, parameters(origin, type))));
    }
    structure.wires.clear();
    for (SnapshotFormat.Link link : wiring.wires()) {
      Delay delay = link.delay() < 0 ? null : new Delay(parameters -> link.delay());
      structure.wires.add(
          new Wire(
              endpoint(link.from(), instance), endpoint(link.to(), instance), delay, link.mode()));
    }
  }

  private static long endpoint(String name, DefinedInstance instance) {
    int dot = name.indexOf('.');
    if (dot < 0) {
      return Wire.endpoint(Member.SELF, instance.layout.slotOf(name));
    }
    Member member = requireNonNull(InstancePaths.memberOf(instance, name.substring(0, dot)));
    return Wire.endpoint(member.index, member.layout.slotOf(name.substring(dot + 1)));
  }

  private void reschedule(DefinedInstance instance, SnapshotFormat.Schedule schedule) {
    InstanceEvents events = instance.events;
    for (Wire wire :
        instance.structure == null ? instance.layout.wires : instance.structure.wires) {
      if (wire.delay != null
          && schedule.pending().containsKey(SnapshotWriter.nameOf(wire, instance))) {
        events.sourceOf(wire, instance);
      }
    }
    for (EventSource eventSource : events.eventSources()) {
      String name = SnapshotWriter.nameOf(eventSource, instance);
      for (SnapshotFormat.Event event : schedule.pending().getOrDefault(name, List.of())) {
        eventSource.add(event.tag().time(), event.tag().microstep(), thaw(event.value()));
      }
      if (eventSource instanceof SpacedEventSource spaced) {
        spaced.lastAccepted =
            schedule.accepted().getOrDefault(name, SpacedEventSource.NONE_ACCEPTED);
      }
      eventSource.requeue();
    }
    for (ModeModel mode : instance.layout.type.modes) {
      ModeStates modes = events.modes();
      SnapshotFormat.ModeState saved = requireNonNull(schedule.modes().get(mode.name()));
      ModeStates.ModeQueue queue = modes.queues[mode.index()];
      queue.lag = saved.lag();
      queue.frozen = saved.frozen();
      queue.hasStarted = saved.hasStarted();
      queue.needsReset = saved.needsReset();
      if (mode.name().equals(schedule.mode())) {
        modes.setCurrent(mode.index());
      }
      modes.left = mode.name().equals(schedule.left()) ? mode.index() : modes.left;
      modes.isEntering = !schedule.entry().isEmpty();
    }
    schedule.entry().forEach(tag -> events.put(InstanceEvents.ENTRY, tag.time(), tag.microstep()));
  }

  /** A class's hash holds those of all that it names, so the root's check covers every child. */
  private ClassModel checkClass(
      SnapshotFormat.Origin origin, List<ClassModel> candidates, String name) {
    for (ClassModel type : candidates) {
      if (origin.hash().endsWith(run.program.hashOf(type).toString())) {
        return type;
      }
    }
    for (ClassModel type : candidates) {
      if (!origin.hash().startsWith(SnapshotFormat.HASH_PREFIX)
          && type.name.equals(origin.reactor())) {
        checksCompatibility = true;
        return type;
      }
    }
    throw new ProgramException(
        candidates.stream().anyMatch(type -> type.name.equals(origin.reactor()))
            ? origin.reactor()
                + ": it, its code or a class beneath it has changed since the checkpoint. To edit"
                + " code and go on, give its class a version beforehand"
            : "in the checkpoint, "
                + name
                + " is a "
                + origin.reactor()
                + ", not one of "
                + candidates);
  }

  private SnapshotFormat.Origin origin(Map<String, TreeEntry> files) {
    return (SnapshotFormat.Origin) requireNonNull(read(files, SnapshotFormat.CLASS));
  }

  private Object[] parameters(SnapshotFormat.Origin origin, ClassModel type) {
    if (checksCompatibility) {
      CompatibilityCheck.checkParameters(origin, type);
    }
    Object[] parameters = new Object[type.parameters.size()];
    for (ParameterModel parameter : type.parameters) {
      parameters[parameter.index()] =
          thaw(requireNonNull(origin.parameters().get(parameter.name())));
    }
    return parameters;
  }

  public Object thaw(Object value) {
    try {
      return MutableValues.thaw(value, classes);
    } catch (IllegalArgumentException e) {
      throw new ProgramException(String.valueOf(e.getMessage()), e);
    }
  }

  private Map<String, TreeEntry> list(Tree folder) {
    if (folders.size() > REMEMBERED) {
      folders.clear();
    }
    return folders.computeIfAbsent(folder, run.content::list);
  }

  private @Nullable Object read(Map<String, TreeEntry> files, String name) {
    if (!(files.get(name) instanceof TreeEntry.File file)) {
      return null;
    }
    Value value = values.get(file);
    if (value == null) {
      Value unbound = Value.fromBytes(run.content.read(file.blob()));
      value =
          unbound
              .bind(classes)
              .orElseThrow(
                  () ->
                      new ProgramException(
                          "a class in the checkpoint is gone or has changed: "
                              + unbound.toString(200)));
      if (values.size() < REMEMBERED) {
        values.put(file, value);
      }
    }
    return value.get();
  }
}
