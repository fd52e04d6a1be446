package dev.thunkgraph.reactors.snapshot;

import static java.util.Objects.requireNonNull;

import dev.thunkgraph.graph.live.LiveComputations.Replacement;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.reactors.ProgramException;
import dev.thunkgraph.reactors.model.ClassModel;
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
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Restores the instances of a program from a snapshot, and adds them to the engine's graph under
 * new ids. It refuses a snapshot of another program, unless the run allows changes. Then each
 * instance whose class or arguments differ gets a {@link CompatibilityCheck}.
 */
public final class SnapshotReader {
  private static final int REMEMBERED = 4096;
  private static final String FORK =
      "To go on with the change, fork from the checkpoint: --from, or allowChanges in Java";

  private record Restored(Instance instance, Tree snapshot, boolean isChanged) {}

  private final RunState run;
  private final StaticState staticState;
  private final Function<String, Optional<Class<?>>> classes;
  private final Map<TreeEntry, Value> values = new HashMap<>();
  private final Map<Tree, Map<String, TreeEntry>> folders = new HashMap<>();

  /** Children before their parents. */
  private final List<Restored> restored = new ArrayList<>();

  /** Whether the checkpoint is of the first release, whose hashes cannot be compared. */
  private boolean isOfFirstRelease;

  public SnapshotReader(RunState run, StaticState staticState) {
    this.run = run;
    this.staticState = staticState;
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
    SnapshotFormat.Origin origin = origin(files);
    checkClass(origin, List.of(member.layout.type), member.name);
    reportChanges(origin, member.layout.type, parameters);
    SnapshotFormat.Statics statics =
        read(files, SnapshotFormat.STATICS) instanceof SnapshotFormat.Statics it
            ? it
            : SnapshotFormat.Statics.NONE;
    staticState.check(statics, change -> report(change, member.layout.type));
    staticState.beginRestore();
    Instance root = Instance.create(run, null, member, parameters);
    try {
      if (hasStarted) {
        restore(root, snapshot, true);
      }
      // It comes last, since a native factory or an argument may have changed a static variable.
      staticState.restore(statics);
    } catch (RuntimeException | Error e) {
      run.close(root);
      throw e;
    }
    if (isOfFirstRelease) {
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
    for (Restored each : restored) {
      if (each.isChanged) {
        // Its next snapshot names its new class and arguments.
        each.instance.content = Map.of();
        each.instance.hasChanged = true;
      }
    }
    return root;
  }

  private void reportChanges(SnapshotFormat.Origin origin, ClassModel type, Object[] parameters) {
    Consumer<String> listener = run.onChange;
    if (listener != null && !isOfFirstRelease && !isOf(origin, type)) {
      listener.accept(type + ", or a class beneath it, has been edited since the checkpoint");
    }
    for (ParameterModel parameter : type.parameters) {
      Object saved = origin.parameters().get(parameter.name());
      Object given = parameters[parameter.index()];
      if (!isSame(saved, given)) {
        String change =
            "the checkpoint has "
                + (saved == null
                    ? "no parameter " + parameter
                    : parameter + " = " + thaw(saved) + ", not " + given);
        report(change, type);
      }
    }
  }

  private void report(String change, ClassModel type) {
    if (run.onChange == null) {
      throw type.error(change + ". " + FORK);
    }
    run.onChange.accept(change);
  }

  private boolean isSame(@Nullable Object saved, Object given) {
    try {
      return saved != null && MutableValues.encode(thaw(saved)).equals(MutableValues.encode(given));
    } catch (IllegalArgumentException notAValue) {
      return false;
    }
  }

  /** Whether its class or its arguments are not those of the checkpoint. */
  private boolean isChanged(Instance instance, SnapshotFormat.Origin origin) {
    ClassModel type = instance.layout.type;
    return !isOf(origin, type)
        || !type.parameters.stream()
            .allMatch(
                it -> isSame(origin.parameters().get(it.name()), instance.parameters[it.index()]));
  }

  private boolean isOf(SnapshotFormat.Origin origin, ClassModel type) {
    return origin.hash().endsWith(run.program.hashOf(type).toString());
  }

  /** Nothing has changed beneath an instance that has not changed itself. */
  private void restore(Instance instance, Tree snapshot, boolean mayHaveChanged) {
    Map<String, TreeEntry> files = list(snapshot);
    boolean isChanged = mayHaveChanged && isChanged(instance, origin(files));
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
      restoreOwn(planned, files, isChanged ? new CompatibilityCheck(planned, this) : null);
      restoreChildren(planned, files, isChanged);
    }
    instance.updateNext();
    restored.add(new Restored(instance, snapshot, isChanged));
  }

  private void restoreOwn(
      DefinedInstance instance, Map<String, TreeEntry> files, @Nullable CompatibilityCheck check) {
    Map<?, ?> variables = read(files, SnapshotFormat.STATE) instanceof Map<?, ?> it ? it : Map.of();
    SnapshotFormat.Schedule schedule = (SnapshotFormat.Schedule) read(files, SnapshotFormat.EVENTS);
    if (check != null) {
      check.checkState(variables, schedule == null ? Map.of() : schedule.modes());
    }
    for (StateModel variable : instance.layout.type.variables) {
      Object value = variables.get(variable.name());
      instance.setVariable(
          variable.index(),
          value == null || value == MutableValues.Nothing.NULL ? null : thaw(value));
    }
    if (read(files, SnapshotFormat.WIRING) instanceof SnapshotFormat.Wiring wiring) {
      if (check != null && !isOfFirstRelease) {
        check.checkDeclaredWires(
            Objects.requireNonNullElse(read(files, SnapshotFormat.DECLARED), List.of()));
      }
      InstanceStructure structure = rewire(instance, wiring, files);
      if (check != null) {
        check.checkWiring(structure);
      }
    }
    if (schedule != null) {
      reschedule(instance, schedule);
    }
    if (check != null) {
      check.checkParts(files.keySet(), schedule == null ? Map.of() : schedule.pending());
    }
  }

  /** The arguments of a declared child are worked out again if its parent has changed. */
  private void restoreChildren(
      DefinedInstance parent, Map<String, TreeEntry> files, boolean isParentChanged) {
    for (Map.Entry<String, TreeEntry> entry : files.entrySet()) {
      if (SnapshotFormat.isChild(entry.getKey()) && entry.getValue() instanceof Tree folder) {
        Member member = requireNonNull(InstancePaths.memberOf(parent, entry.getKey()));
        SnapshotFormat.Origin origin = origin(list(folder));
        if (isParentChanged) {
          checkClass(origin, List.of(member.layout.type), member.name);
        }
        Object[] arguments =
            isParentChanged && run.onChange != null && member.declaration != null
                ? member
                    .declaration
                    .arguments()
                    .evaluate(parent.parameters, member.bankIndex, false)
                : parameters(origin, member.layout.type);
        Instance child = parent.addChild(member, arguments);
        restore(child, folder, isParentChanged);
        parent.events.requeue(child);
      }
    }
  }

  private InstanceStructure rewire(
      DefinedInstance instance, SnapshotFormat.Wiring wiring, Map<String, TreeEntry> files) {
    InstanceStructure structure = new InstanceStructure(instance.layout);
    instance.structure = structure;
    structure.isMutated = true;
    wiring.deleted().forEach(name -> structure.remove(memberOf(instance, name)));
    List<ClassModel> candidates = instance.layout.type.created;
    for (String name : wiring.created()) {
      SnapshotFormat.Origin origin = origin(list((Tree) requireNonNull(files.get(name))));
      if (structure.byName.containsKey(name)) {
        throw CompatibilityCheck.differs(instance, "a child " + name + " that a mutation created");
      }
      ClassModel type = checkClass(origin, candidates, name);
      structure.add(
          structure.reserve(name, run.program.layouts().of(type, parameters(origin, type))));
    }
    structure.wires.clear();
    for (SnapshotFormat.Link link : wiring.wires()) {

      structure.wires.add(
          new Wire(
              endpoint(link.from(), instance),
              endpoint(link.to(), instance),
              link.decode(),
              link.mode()));
    }
    return structure;
  }

  private static long endpoint(String name, DefinedInstance instance) {
    int dot = name.indexOf('.');
    Member member = dot < 0 ? null : memberOf(instance, name.substring(0, dot));
    int slot = (member == null ? instance.layout : member.layout).slotOf(name.substring(dot + 1));
    if (slot < 0) {
      throw CompatibilityCheck.differs(instance, "a wire at " + name);
    }
    return Wire.endpoint(member == null ? Member.SELF : member.index, slot);
  }

  private static Member memberOf(DefinedInstance instance, String name) {
    Member member = InstancePaths.memberOf(instance, name);
    if (member == null) {
      throw CompatibilityCheck.differs(instance, "had the child " + name);
    }
    return member;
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
      if (isOf(origin, type)) {
        return type;
      }
    }
    isOfFirstRelease = !origin.hash().startsWith(SnapshotFormat.HASH_PREFIX);
    for (ClassModel type : candidates) {
      // The main reactor of a .lf file is named after the file, which may be an edited copy.
      if (type.name.equals(origin.reactor())
          || (run.onChange != null && type == run.program.root().layout.type)) {
        if (isOfFirstRelease || run.onChange != null) {
          return type;
        }
        throw new ProgramException(
            type
                + ": it, its code or a class beneath it has changed since the checkpoint. "
                + FORK);
      }
    }
    throw new ProgramException(
        "in the checkpoint, " + name + " is a " + origin.reactor() + ", not one of " + candidates);
  }

  private SnapshotFormat.Origin origin(Map<String, TreeEntry> files) {
    return (SnapshotFormat.Origin) requireNonNull(read(files, SnapshotFormat.CLASS));
  }

  private Object[] parameters(SnapshotFormat.Origin origin, ClassModel type) {
    if (!isOf(origin, type)) {
      CompatibilityCheck.checkParameters(origin, type, this);
    }
    Object[] parameters = new Object[type.parameters.size()];
    for (ParameterModel parameter : type.parameters) {
      parameters[parameter.index()] =
          thaw(requireNonNull(origin.parameters().get(parameter.name())));
    }
    return parameters;
  }

  public Object thaw(Object value) {
    if (value instanceof SnapshotFormat.HeldBy holder) {
      return staticState.valueOf(holder);
    }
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
