package dev.thunkgraph.reactors;

import static java.util.Objects.requireNonNull;

import dev.thunkgraph.graph.LiveComputations.Replacement;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.hashing.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Brings the instances of a snapshot to life, under new ids. */
final class Restoring {
  private static final int REMEMBERED = 4096;

  private record Restored(Instance instance, Tree snapshot) {}

  private final Run run;
  private final Function<String, Optional<Class<?>>> classes;
  private final Map<TreeEntry, Value> values = new HashMap<>();
  private final Map<Tree, Map<String, TreeEntry>> folders = new HashMap<>();

  /** Children before their parents. */
  private final List<Restored> restored = new ArrayList<>();

  /** Whether the checkpoint's hashes say nothing, so that each instance's shape is checked. */
  private boolean goesByShape;

  Restoring(Run run) {
    this.run = run;
    this.classes = run.program.classes.finder();
  }

  <T> T position(Tree snapshot, Class<T> type) {
    Object position = read(list(snapshot), Snapshots.POSITION);
    if (!type.isInstance(position)) {
      throw new ProgramException(snapshot + " is not a checkpoint of a reactor program");
    }
    return type.cast(position);
  }

  Instance root(Tree snapshot, Member member, Object[] parameters, boolean hasStarted) {
    Map<String, TreeEntry> files = list(snapshot);
    checkClass(origin(files), List.of(member.layout.type), member.name);
    Object[] saved = parameters(origin(files), member.layout.type);
    for (Parameter<?> parameter : member.layout.type.parameters) {
      if (!Mutables.encode(saved[parameter.index])
          .equals(Mutables.encode(parameters[parameter.index]))) {
        throw member.layout.type.error(
            "the checkpoint has "
                + parameter
                + " = "
                + saved[parameter.index]
                + ", not "
                + parameters[parameter.index]);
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
    if (goesByShape) {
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
    own.keySet().removeIf(Snapshots::isChild);
    instance.content = Map.copyOf(own);
    instance.signals = 0;
    instance.hasChanged = false;
    Object state = read(files, Snapshots.STATE);
    if (state instanceof Snapshots.Native != instance instanceof NativeInstance) {
      throw new ProgramException(
          instance.shortPath() + " must run behind the ABI, or not, as it did at the checkpoint");
    }
    if (instance instanceof NativeInstance it && state instanceof Snapshots.Native saved) {
      it.last = saved.last();
      it.skew = saved.skew();
      it.instantiate(Optional.of(thaw(saved.snapshot())));
    } else if (instance instanceof PlannedInstance planned) {
      if (goesByShape) {
        new ShapeCheck(planned, this).check(origin(files), state, read(files, Snapshots.EVENTS));
      }
      if (state instanceof Map<?, ?> variables) {
        for (State<?> variable : planned.layout.type.variables) {
          Object value = variables.get(variable.name);
          planned.setVariable(variable.index, value == null ? null : thaw(value));
        }
      }
      if (read(files, Snapshots.WIRING) instanceof Snapshots.Wiring wiring) {
        rewire(planned, wiring, files);
      }
      if (read(files, Snapshots.EVENTS) instanceof Snapshots.Schedule schedule) {
        reschedule(planned, schedule);
      }
      if (goesByShape) {
        new ShapeCheck(planned, this).checkParts(files.keySet(), read(files, Snapshots.EVENTS));
      }
      restoreChildren(planned, files);
    }
    instance.updateNext();
    restored.add(new Restored(instance, snapshot));
  }

  private void restoreChildren(PlannedInstance parent, Map<String, TreeEntry> files) {
    for (Map.Entry<String, TreeEntry> entry : files.entrySet()) {
      if (Snapshots.isChild(entry.getKey()) && entry.getValue() instanceof Tree folder) {
        Member member = requireNonNull(InstancePaths.memberOf(parent, entry.getKey()));
        Instance child =
            parent.addChild(member, parameters(origin(list(folder)), member.layout.type));
        restore(child, folder);
        parent.timetable.requeue(child);
      }
    }
  }

  private void rewire(
      PlannedInstance instance, Snapshots.Wiring wiring, Map<String, TreeEntry> files) {
    Structure structure = new Structure(instance.layout);
    instance.structure = structure;
    structure.isMutated = true;
    wiring.deleted().forEach(name -> structure.remove(requireNonNull(structure.byName.get(name))));
    List<ReactorClass> candidates = instance.layout.type.created();
    for (String name : wiring.created()) {
      Snapshots.Origin origin = origin(list((Tree) requireNonNull(files.get(name))));
      ReactorClass type = checkClass(origin, candidates, name);
      structure.add(
          structure.reserve(name, run.program.layouts.of(type, parameters(origin, type))));
    }
    structure.wires.clear();
    for (Snapshots.Link link : wiring.wires()) {
      Span delay = link.delay() < 0 ? null : new Span(Expression.of(link.delay()), "a delay");
      structure.wires.add(
          new Wire(
              endpoint(link.from(), instance), endpoint(link.to(), instance), delay, link.mode()));
    }
  }

  private static long endpoint(String name, PlannedInstance instance) {
    int dot = name.indexOf('.');
    if (dot < 0) {
      return Wire.endpoint(Member.SELF, instance.layout.slotOf(name));
    }
    Member member = requireNonNull(InstancePaths.memberOf(instance, name.substring(0, dot)));
    return Wire.endpoint(member.index, member.layout.slotOf(name.substring(dot + 1)));
  }

  private void reschedule(PlannedInstance instance, Snapshots.Schedule schedule) {
    Timetable timetable = instance.timetable;
    for (Wire wire :
        instance.structure == null ? instance.layout.wires : instance.structure.wires) {
      if (wire.delay != null && schedule.pending().containsKey(Saving.nameOf(wire, instance))) {
        timetable.lineOf(wire, instance);
      }
    }
    for (Line line : timetable.lines()) {
      String name = Saving.nameOf(line, instance);
      for (Snapshots.Event event : schedule.pending().getOrDefault(name, List.of())) {
        line.add(event.tag().time(), event.tag().microstep(), thaw(event.value()));
      }
      if (line instanceof SpacedLine spaced) {
        spaced.lastAccepted = schedule.accepted().getOrDefault(name, SpacedLine.NONE_ACCEPTED);
      }
      line.requeue();
    }
    for (Mode mode : instance.layout.type.modes) {
      Modes modes = timetable.modes();
      Snapshots.ModeState saved = requireNonNull(schedule.modes().get(mode.name));
      Modes.Region region = modes.regions[mode.index];
      region.lag = saved.lag();
      region.frozen = saved.frozen();
      region.hasStarted = saved.hasStarted();
      region.needsReset = saved.needsReset();
      if (mode.name.equals(schedule.mode())) {
        modes.setCurrent(mode.index);
      }
      modes.left = mode.name.equals(schedule.left()) ? mode.index : modes.left;
      modes.isEntering = !schedule.entry().isEmpty();
    }
    schedule.entry().forEach(tag -> timetable.put(Timetable.ENTRY, tag.time(), tag.microstep()));
  }

  /** A class's hash holds those of all that it names, so the root's check covers every child. */
  private ReactorClass checkClass(
      Snapshots.Origin origin, List<ReactorClass> candidates, String name) {
    for (ReactorClass type : candidates) {
      if (origin.hash().endsWith(run.program.hashOf(type).toString())) {
        return type;
      }
    }
    for (ReactorClass type : candidates) {
      if (!origin.hash().startsWith(Snapshots.HASH_PREFIX) && type.name.equals(origin.reactor())) {
        goesByShape = true;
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

  private Snapshots.Origin origin(Map<String, TreeEntry> files) {
    return (Snapshots.Origin) requireNonNull(read(files, Snapshots.CLASS));
  }

  private Object[] parameters(Snapshots.Origin origin, ReactorClass type) {
    if (goesByShape) {
      ShapeCheck.checkParameters(origin, type);
    }
    Object[] parameters = new Object[type.parameters.size()];
    for (Parameter<?> parameter : type.parameters) {
      parameters[parameter.index] = thaw(requireNonNull(origin.parameters().get(parameter.name)));
    }
    return parameters;
  }

  Object thaw(Object value) {
    return Mutables.thaw(value, classes);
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
