package dev.thunkgraph.reactors.snapshot;

import static java.util.Objects.requireNonNull;

import dev.thunkgraph.graph.live.LiveComputations.Replacement;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Ref;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.reactors.ProgramException;
import dev.thunkgraph.reactors.Tag;
import dev.thunkgraph.reactors.model.ClassModel;
import dev.thunkgraph.reactors.model.EventModel;
import dev.thunkgraph.reactors.model.ModeModel;
import dev.thunkgraph.reactors.model.ParameterModel;
import dev.thunkgraph.reactors.model.StateModel;
import dev.thunkgraph.reactors.plan.InstanceStructure;
import dev.thunkgraph.reactors.plan.Member;
import dev.thunkgraph.reactors.plan.Wire;
import dev.thunkgraph.reactors.runtime.DefinedInstance;
import dev.thunkgraph.reactors.runtime.EventQueue;
import dev.thunkgraph.reactors.runtime.EventSource;
import dev.thunkgraph.reactors.runtime.Instance;
import dev.thunkgraph.reactors.runtime.ModeStates;
import dev.thunkgraph.reactors.runtime.NativeInstance;
import dev.thunkgraph.reactors.runtime.RunState;
import dev.thunkgraph.reactors.runtime.SpacedEventSource;
import dev.thunkgraph.reactors.state.MutableValues;
import dev.thunkgraph.reactors.time.Ticks;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes one snapshot of a running program. It encodes only the instances that have changed since
 * the last snapshot, and records the new content of each in the engine's graph.
 */
public final class SnapshotWriter {
  private static final int REMEMBERED_FILES = 4096;

  private final RunState run;
  private final List<Instance> changed = new ArrayList<>();
  private final List<Replacement> replacements = new ArrayList<>();

  /** One of the user's objects in the next file, with what to call it if it cannot be encoded. */
  private record Part(Object frozen, Instance instance, String what) {}

  /**
   * The files written so far, since many instances have equal ones. The key is the data itself, or
   * its encoding if it holds objects of the user's, whose {@code equals} cannot be trusted.
   */
  private final Map<Object, TreeEntry.File> stored = new HashMap<>();

  /** The user's objects that have been frozen for the next file. */
  private final List<Part> parts = new ArrayList<>();

  private final Map<Map<String, TreeEntry>, Map<String, TreeEntry>> contents = new HashMap<>();

  /** The files of the classes that have no parameters. */
  private final Map<ClassModel, TreeEntry> plainClasses = new HashMap<>();

  private final Map<String, Class<?>> classes = new HashMap<>();
  private MutableValues freezer = new MutableValues();

  /** It has frozen the static variables, with which no state may share an object unnoticed. */
  private final MutableValues ofStatics = new MutableValues();

  private final StaticState staticState;
  private SnapshotFormat.Statics statics = SnapshotFormat.Statics.NONE;
  private IdentityHashMap<Object, List<String>> finalHolders = new IdentityHashMap<>(0);

  public SnapshotWriter(RunState run, StaticState staticState) {
    this.run = run;
    this.staticState = staticState;
  }

  /** If this throws, the next checkpoint is as if it had not been tried. */
  public Tree checkpoint(Instance root, Object position, boolean hasStarted) {
    if (hasStarted) {
      statics = staticState.save(ofStatics);
      finalHolders = staticState.variables.finalHolders();
    }
    visit(root, position);
    if (!run.hasEnded) {
      staticState.warnIfLost(statics);
    }
    String description = "the steps up to " + run.tag();
    Tree snapshot =
        run.graph.rewrite(live -> live.checkpoint(root.id(), replacements, description));
    for (int i = 0; i < changed.size(); i++) {
      Instance instance = changed.get(i);
      instance.hasChanged = false;
      instance.content = replacements.get(i).content();
      if (instance instanceof DefinedInstance planned && planned.structure != null) {
        planned.structure.hasChanged = false;
      }
    }
    return snapshot;
  }

  private void visit(Instance instance, @Nullable Object position) {
    Map<String, TreeEntry> files = new HashMap<>();
    freezer = new MutableValues();
    if (position != null) {
      put(files, SnapshotFormat.POSITION, position, instance);
      if (!statics.isEmpty()) {
        put(files, SnapshotFormat.STATICS, statics, instance);
      }
    }
    if (!keep(files, SnapshotFormat.CLASS, instance)) {
      writeClass(instance, files);
    }
    if (instance instanceof DefinedInstance planned) {
      // The handler of a watchdog must not run meanwhile.
      synchronized (planned) {
        write(planned, files);
      }
    } else if (instance instanceof NativeInstance it && it.isInstantiated()) {
      Object state = freeze(it.snapshot(), it, "the snapshot");
      put(
          files,
          SnapshotFormat.STATE,
          new SnapshotFormat.Native(state, requireNonNull(it.last), it.skew),
          it);
    }
    changed.add(instance);
    replacements.add(
        new Replacement(
            instance.id(), files.equals(instance.content) ? instance.content : shared(files)));
    if (instance instanceof DefinedInstance planned) {
      for (Instance child : planned.children) {
        if (child != null && child.hasChanged) {
          visit(child, null);
        }
      }
    }
  }

  private Map<String, TreeEntry> shared(Map<String, TreeEntry> files) {
    Map<String, TreeEntry> content = contents.get(files);
    if (content == null) {
      content = Map.copyOf(files);
      if (contents.size() < REMEMBERED_FILES) {
        contents.put(files, content);
      }
    }
    return content;
  }

  private void writeClass(Instance instance, Map<String, TreeEntry> files) {
    TreeEntry known = plainClasses.get(instance.layout.type);
    if (known != null) {
      files.put(SnapshotFormat.CLASS, known);
      return;
    }
    if (instance.parameters.length > 0) {
      put(files, SnapshotFormat.CLASS, origin(instance), instance);
      return;
    }
    TreeEntry file =
        new TreeEntry.File(run.content.put(Value.of(origin(instance)).toBytes()), false);
    files.put(SnapshotFormat.CLASS, file);
    plainClasses.put(instance.layout.type, file);
  }

  private SnapshotFormat.Origin origin(Instance instance) {
    ClassModel type = instance.layout.type;
    Map<String, Object> parameters = new HashMap<>();
    for (ParameterModel parameter : type.parameters) {
      freezer = new MutableValues();
      Object value = instance.parameters[parameter.index()];
      parameters.put(parameter.name(), freeze(value, instance, "the parameter " + parameter));
    }
    freezer = new MutableValues();
    return new SnapshotFormat.Origin(
        type.name, SnapshotFormat.HASH_PREFIX + run.program.hashOf(type), parameters);
  }

  private void write(DefinedInstance instance, Map<String, TreeEntry> files) {
    Map<String, Object> variables = new HashMap<>();
    freezer = new MutableValues(ofStatics);
    for (StateModel state : instance.layout.type.variables) {
      Object value = instance.variable(state.index());
      List<String> holder =
          value == null || finalHolders.isEmpty() ? null : finalHolders.get(value);
      if (holder != null) {
        variables.put(state.name(), new SnapshotFormat.HeldBy(holder.get(0), holder.get(1)));
      } else if (value != null) {
        variables.put(state.name(), freeze(value, instance, "the state " + state));
      } else if (state.initial() != null && instance.hasStarted(state.mode())) {
        variables.put(state.name(), MutableValues.Nothing.NULL);
      }
    }
    if (!variables.isEmpty()) {
      put(files, SnapshotFormat.STATE, variables, instance);
    }
    SnapshotFormat.Schedule schedule = schedule(instance);
    if (schedule != null) {
      put(files, SnapshotFormat.EVENTS, schedule, instance);
    }
    InstanceStructure structure = instance.structure;
    if (structure != null
        && structure.isMutated
        && (structure.hasChanged || !keep(files, SnapshotFormat.WIRING, instance))) {
      put(files, SnapshotFormat.WIRING, wiring(instance, structure), instance);
    }
    if (structure != null
        && structure.isMutated
        && !instance.layout.wires.isEmpty()
        && !keep(files, SnapshotFormat.DECLARED, instance)) {
      put(files, SnapshotFormat.DECLARED, links(instance.layout.wires, instance), instance);
    }
  }

  private SnapshotFormat.@Nullable Schedule schedule(DefinedInstance instance) {
    Map<String, List<SnapshotFormat.Event>> pending = new HashMap<>();
    Map<String, Long> accepted = new HashMap<>();
    for (EventSource eventSource : instance.events.eventSources()) {
      if (eventSource instanceof SpacedEventSource spaced
          && spaced.lastAccepted != SpacedEventSource.NONE_ACCEPTED) {
        accepted.put(nameOf(eventSource, instance), spaced.lastAccepted);
      }
      if (eventSource.time == Ticks.NEVER) {
        continue;
      }
      String name = nameOf(eventSource, instance);
      List<SnapshotFormat.Event> events = new ArrayList<>();
      eventSource
          .events()
          .forEach(
              (tag, value) -> {
                // Payloads never change, so several events may share one.
                freezer = new MutableValues();
                events.add(
                    new SnapshotFormat.Event(tag, freeze(value, instance, "the event of " + name)));
              });
      pending.put(name, events);
    }
    ModeStates modes = instance.modes;
    if (modes == null) {
      return pending.isEmpty() && accepted.isEmpty()
          ? null
          : new SnapshotFormat.Schedule(pending, accepted, "", "", List.of(), Map.of());
    }
    List<ModeModel> declared = instance.layout.type.modes;
    Map<String, SnapshotFormat.ModeState> states = new HashMap<>();
    for (ModeModel mode : declared) {
      ModeStates.ModeQueue queue = modes.queues[mode.index()];
      boolean isActive = mode.index() == modes.current;
      states.put(
          mode.name(),
          new SnapshotFormat.ModeState(
              isActive ? queue.lag : 0,
              isActive ? Tag.ZERO : queue.frozen,
              queue.hasStarted,
              queue.needsReset));
    }
    EventQueue outside = instance.events;
    return new SnapshotFormat.Schedule(
        pending,
        accepted,
        declared.get(modes.current).name(),
        modes.left == ModeModel.NONE ? "" : declared.get(modes.left).name(),
        modes.isEntering && !outside.isEmpty()
            ? List.of(new Tag(outside.firstTime(), outside.firstMicrostep()))
            : List.of(),
        states);
  }

  /**
   * The name of a wire's events. It is unique, since no two wires of a mode end at the same
   * channel.
   */
  static String nameOf(EventSource eventSource, DefinedInstance instance) {
    return eventSource.origin instanceof Wire wire
        ? nameOf(wire, instance)
        : ((EventModel) eventSource.origin).name();
  }

  static String nameOf(Wire wire, DefinedInstance instance) {
    String mode =
        wire.mode == ModeModel.NONE ? "" : instance.layout.type.modes.get(wire.mode).name() + " ";
    return mode + "-> " + nameOf(wire.to, instance);
  }

  private static String nameOf(long endpoint, DefinedInstance instance) {
    int index = Wire.memberOf(endpoint);
    if (index == Member.SELF) {
      return instance.layout.nameOf(Wire.slotOf(endpoint));
    }
    Member member =
        instance.structure == null
            ? instance.layout.members.get(index)
            : requireNonNull(instance.structure.members.get(index));
    return member.nameOf(Wire.slotOf(endpoint));
  }

  private static SnapshotFormat.Wiring wiring(
      DefinedInstance instance, InstanceStructure structure) {
    List<String> created = new ArrayList<>();
    for (Member member : structure.byName.values()) {
      if (member.declaration == null) {
        created.add(member.name);
      }
    }
    List<String> deleted = new ArrayList<>();
    for (Member member : instance.layout.members) {
      if (!structure.has(member)) {
        deleted.add(member.name);
      }
    }
    return new SnapshotFormat.Wiring(created, deleted, links(structure.wires, instance));
  }

  static List<SnapshotFormat.Link> links(Collection<Wire> wires, DefinedInstance instance) {
    List<SnapshotFormat.Link> links = new ArrayList<>();
    for (Wire wire : wires) {
      long delay = SnapshotFormat.Link.encode(wire.delay, instance.parameters);
      links.add(
          new SnapshotFormat.Link(
              nameOf(wire.from, instance), nameOf(wire.to, instance), delay, wire.mode));
    }
    links.sort(
        Comparator.comparing(SnapshotFormat.Link::to).thenComparingInt(SnapshotFormat.Link::mode));
    return links;
  }

  /**
   * Converts one of the user's objects to a value for the next file, or throws an error that names
   * it.
   */
  public Object freeze(Object object, Instance instance, String what) {
    if (MutableValues.isScalar(object)) {
      return object;
    }
    try {
      Object frozen = freezer.freeze(object, classes);
      parts.add(new Part(frozen, instance, what));
      return frozen;
    } catch (IllegalArgumentException e) {
      throw unencodable(instance, what, e);
    }
  }

  private Value encode(Object data, Instance instance) {
    try {
      return Value.of(data);
    } catch (IllegalArgumentException e) {
      for (Part part : parts) {
        try {
          Value.of(part.frozen);
        } catch (IllegalArgumentException ofPart) {
          throw unencodable(part.instance, part.what, ofPart);
        }
      }
      throw unencodable(instance, "the whole", e);
    } finally {
      parts.clear();
    }
  }

  private static ProgramException unencodable(Instance instance, String what, Exception cause) {
    return new ProgramException(
        what
            + " of "
            + instance.shortPath()
            + " ("
            + instance.layout.type
            + ") cannot be encoded: "
            + cause.getMessage(),
        cause);
  }

  /** Reuses a file of the instance's last snapshot. Returns false if that has no such file. */
  private static boolean keep(Map<String, TreeEntry> files, String name, Instance instance) {
    if (instance.content.isEmpty()) {
      return false;
    }
    for (String each : List.of(name, name + SnapshotFormat.REFS)) {
      TreeEntry entry = instance.content.get(each);
      if (entry != null) {
        files.put(each, entry);
      }
    }
    return files.containsKey(name);
  }

  private void put(Map<String, TreeEntry> files, String name, Object data, Instance instance) {
    // The root's own files are never repeats, and linking a record's hashCode slows the start of a
    // JVM.
    boolean isPlain =
        parts.isEmpty()
            && !name.equals(SnapshotFormat.POSITION)
            && !name.equals(SnapshotFormat.STATICS);
    TreeEntry.File file = isPlain ? stored.get(data) : null;
    if (file != null) {
      files.put(name, file);
      return;
    }
    Value value = encode(data, instance);
    file = isPlain ? null : stored.get(value);
    if (file == null) {
      byte[] bytes = value.toBytes();
      file =
          instance.content.get(name) instanceof TreeEntry.File before
                  && before.blob().hash().equals(run.content.digest().hash(bytes))
              ? before
              : new TreeEntry.File(run.content.put(bytes), false);
      if (stored.size() < REMEMBERED_FILES) {
        stored.put(isPlain ? data : value, file);
      }
    }
    files.put(name, file);
    Map<String, TreeEntry> refs = new HashMap<>();
    for (Ref ref : value.refs()) {
      refs.put(
          String.valueOf(refs.size()),
          ref instanceof Blob blob ? new TreeEntry.File(blob, false) : (Tree) ref);
    }
    if (!refs.isEmpty()) {
      files.put(name + SnapshotFormat.REFS, run.content.putTree(refs));
    }
  }
}
