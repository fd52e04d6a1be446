package dev.thunkgraph.reactors;

import static java.util.Objects.requireNonNull;

import dev.thunkgraph.graph.LiveComputations.Replacement;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Ref;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.hashing.Value;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One checkpoint: the new content of each instance that has changed, as one rewrite of each. */
final class Saving {
  private static final int REMEMBERED_FILES = 4096;

  private final Run run;
  private final List<Instance> changed = new ArrayList<>();
  private final List<Replacement> replacements = new ArrayList<>();

  /** An object of the user's that is no scalar. */
  private record Part(Object frozen, Instance instance, String what) {}

  /**
   * Instances are often alike. The key is the data itself, or its encoding if it has {@link
   * #parts}, whose {@code equals} may not tell all.
   */
  private final Map<Object, TreeEntry.File> stored = new HashMap<>();

  /** Those that have been frozen for the next file. */
  private final List<Part> parts = new ArrayList<>();

  private final Map<Map<String, TreeEntry>, Map<String, TreeEntry>> contents = new HashMap<>();

  /** The files of the classes that have no parameters. */
  private final Map<ReactorClass, TreeEntry> plainClasses = new HashMap<>();

  private final Map<String, Class<?>> classes = new HashMap<>();
  private Mutables mutables = new Mutables();

  Saving(Run run) {
    this.run = run;
  }

  /** If this throws, the next checkpoint is as if it had not been tried. */
  Tree checkpoint(Instance root, Object position) {
    visit(root, position);
    String description = "the steps up to " + run.tag();
    Tree snapshot =
        run.graph.rewrite(live -> live.checkpoint(root.id(), replacements, description));
    for (int i = 0; i < changed.size(); i++) {
      Instance instance = changed.get(i);
      instance.hasChanged = false;
      instance.content = replacements.get(i).content();
      if (instance instanceof PlannedInstance planned && planned.structure != null) {
        planned.structure.hasChanged = false;
      }
    }
    return snapshot;
  }

  private void visit(Instance instance, @Nullable Object position) {
    Map<String, TreeEntry> files = new HashMap<>();
    mutables = new Mutables();
    if (position != null) {
      put(files, Snapshots.POSITION, position, instance);
    }
    if (!keep(files, Snapshots.CLASS, instance)) {
      writeClass(instance, files);
    }
    if (instance instanceof PlannedInstance planned) {
      write(planned, files);
    } else if (instance instanceof NativeInstance it && it.isInstantiated()) {
      Object state = freeze(it.snapshot(), it, "the snapshot");
      put(
          files,
          Snapshots.STATE,
          new Snapshots.Native(state, requireNonNull(it.last), it.skew),
          it);
    }
    changed.add(instance);
    replacements.add(
        new Replacement(
            instance.id(), files.equals(instance.content) ? instance.content : shared(files)));
    if (instance instanceof PlannedInstance planned) {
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
      files.put(Snapshots.CLASS, known);
      return;
    }
    if (instance.parameters.length > 0) {
      put(files, Snapshots.CLASS, origin(instance), instance);
      return;
    }
    TreeEntry file =
        new TreeEntry.File(run.content.put(Value.of(origin(instance)).toBytes()), false);
    files.put(Snapshots.CLASS, file);
    plainClasses.put(instance.layout.type, file);
  }

  private Snapshots.Origin origin(Instance instance) {
    ReactorClass type = instance.layout.type;
    Map<String, Object> parameters = new HashMap<>();
    for (Parameter<?> parameter : type.parameters) {
      mutables = new Mutables();
      Object value = instance.parameters[parameter.index];
      parameters.put(parameter.name, freeze(value, instance, "the parameter " + parameter));
    }
    mutables = new Mutables();
    return new Snapshots.Origin(
        type.name, Snapshots.HASH_PREFIX + run.program.hashOf(type), parameters);
  }

  private void write(PlannedInstance instance, Map<String, TreeEntry> files) {
    Map<String, Object> variables = new HashMap<>();
    for (State<?> state : instance.layout.type.variables) {
      Object value = instance.variable(state.index);
      if (value != null) {
        variables.put(state.name, freeze(value, instance, "the state " + state));
      }
    }
    if (!variables.isEmpty()) {
      put(files, Snapshots.STATE, variables, instance);
    }
    Snapshots.Schedule schedule = schedule(instance);
    if (schedule != null) {
      put(files, Snapshots.EVENTS, schedule, instance);
    }
    Structure structure = instance.structure;
    if (structure != null
        && structure.isMutated
        && (structure.hasChanged || !keep(files, Snapshots.WIRING, instance))) {
      put(files, Snapshots.WIRING, wiring(instance, structure), instance);
    }
  }

  private Snapshots.@Nullable Schedule schedule(PlannedInstance instance) {
    Map<String, List<Snapshots.Event>> pending = new HashMap<>();
    Map<String, Long> accepted = new HashMap<>();
    for (Line line : instance.timetable.lines()) {
      if (line instanceof SpacedLine spaced && spaced.lastAccepted != SpacedLine.NONE_ACCEPTED) {
        accepted.put(nameOf(line, instance), spaced.lastAccepted);
      }
      if (line.time == Ticks.NEVER) {
        continue;
      }
      String name = nameOf(line, instance);
      List<Snapshots.Event> events = new ArrayList<>();
      line.events()
          .forEach(
              (tag, value) -> {
                // Payloads never change, so several events may share one.
                mutables = new Mutables();
                events.add(
                    new Snapshots.Event(tag, freeze(value, instance, "the event of " + name)));
              });
      pending.put(name, events);
    }
    Modes modes = instance.modes;
    if (modes == null) {
      return pending.isEmpty() && accepted.isEmpty()
          ? null
          : new Snapshots.Schedule(pending, accepted, "", "", List.of(), Map.of());
    }
    List<Mode> declared = instance.layout.type.modes;
    Map<String, Snapshots.ModeState> states = new HashMap<>();
    for (Mode mode : declared) {
      Modes.Region region = modes.regions[mode.index];
      boolean isActive = mode.index == modes.current;
      states.put(
          mode.name,
          new Snapshots.ModeState(
              isActive ? region.lag : 0,
              isActive ? Tag.ZERO : region.frozen,
              region.hasStarted,
              region.needsReset));
    }
    EventQueue outside = instance.timetable;
    return new Snapshots.Schedule(
        pending,
        accepted,
        declared.get(modes.current).name,
        modes.left == Mode.NONE ? "" : declared.get(modes.left).name,
        modes.isEntering && !outside.isEmpty()
            ? List.of(new Tag(outside.firstTime(), outside.firstMicrostep()))
            : List.of(),
        states);
  }

  /** Within a mode, no two wires have one end. */
  static String nameOf(Line line, PlannedInstance instance) {
    return line.source instanceof Wire wire ? nameOf(wire, instance) : line.source.toString();
  }

  static String nameOf(Wire wire, PlannedInstance instance) {
    String mode =
        wire.mode == Mode.NONE ? "" : instance.layout.type.modes.get(wire.mode).name + " ";
    return mode + "-> " + nameOf(wire.to, instance);
  }

  private static String nameOf(long endpoint, PlannedInstance instance) {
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

  private static Snapshots.Wiring wiring(PlannedInstance instance, Structure structure) {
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
    List<Snapshots.Link> links = new ArrayList<>();
    for (Wire wire : structure.wires) {
      long delay = wire.delay == null ? -1 : wire.delay.ticks(instance.parameters);
      links.add(
          new Snapshots.Link(
              nameOf(wire.from, instance), nameOf(wire.to, instance), delay, wire.mode));
    }
    links.sort(Comparator.comparing(Snapshots.Link::to).thenComparingInt(Snapshots.Link::mode));
    return new Snapshots.Wiring(created, deleted, links);
  }

  /** The object as a value, for the next file; or an error that names it. */
  Object freeze(Object object, Instance instance, String what) {
    if (Mutables.isScalar(object)) {
      return object;
    }
    try {
      Object frozen = mutables.freeze(object, classes);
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

  /** Takes a file over from the last snapshot; false if that has none. */
  private static boolean keep(Map<String, TreeEntry> files, String name, Instance instance) {
    if (instance.content.isEmpty()) {
      return false;
    }
    for (String each : List.of(name, name + Snapshots.REFS)) {
      TreeEntry entry = instance.content.get(each);
      if (entry != null) {
        files.put(each, entry);
      }
    }
    return files.containsKey(name);
  }

  private void put(Map<String, TreeEntry> files, String name, Object data, Instance instance) {
    // Nothing is like the root's position, and linking a record's hashCode costs a new JVM 5 ms.
    boolean isPlain = parts.isEmpty() && !name.equals(Snapshots.POSITION);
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
      files.put(name + Snapshots.REFS, run.content.putTree(refs));
    }
  }
}
