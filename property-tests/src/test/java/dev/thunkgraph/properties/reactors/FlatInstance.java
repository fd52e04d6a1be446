package dev.thunkgraph.properties.reactors;

import static dev.thunkgraph.properties.reactors.Blueprint.NONE;
import static dev.thunkgraph.properties.reactors.Blueprint.OUTSIDE;
import static dev.thunkgraph.properties.reactors.Blueprint.isIn;

import dev.thunkgraph.properties.reactors.Blueprint.Action;
import dev.thunkgraph.properties.reactors.Blueprint.Child;
import dev.thunkgraph.properties.reactors.Blueprint.Kind;
import dev.thunkgraph.properties.reactors.Blueprint.Reaction;
import dev.thunkgraph.properties.reactors.Blueprint.Timer;
import dev.thunkgraph.properties.reactors.Blueprint.Wire;
import dev.thunkgraph.properties.reactors.Flat.Area;
import dev.thunkgraph.properties.reactors.Flat.Case;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * An instance in the naive interpreter. It knows no levels and no port orders: the value of a port
 * is found by running whatever could write it, wherever in the program that is.
 */
final class FlatInstance {
  final Flat flat;
  final Child self;
  final Kind kind;
  final String path;
  private final FlatInstance parent;

  /** By mode, from {@link Blueprint#OUTSIDE}. */
  private final Map<Integer, Area> areas = new HashMap<>();

  Map<String, Long> variables = new HashMap<>();
  List<Child> members;
  List<Wire> wires;
  final Map<String, FlatInstance> children = new LinkedHashMap<>();
  private int mode;
  private int left = OUTSIDE;
  private boolean isEntering = true;

  // What holds for one tag.
  final Set<String> signals = new HashSet<>(Set.of("startup"));
  private final Set<String> modeSignals = new HashSet<>();
  final Map<String, Long> present = new HashMap<>();
  private final IdentityHashMap<Object, Long> arrivals = new IdentityHashMap<>();

  /** For each piece of work that has begun, whether it has ended. */
  private final Map<String, Boolean> work = new HashMap<>();

  Map.Entry<Integer, Boolean> transition;

  /** Whether it is cut off from its parent, to shut down. */
  private boolean isDetached;

  FlatInstance(Flat flat, FlatInstance parent, Child self) {
    this.flat = flat;
    this.parent = parent;
    this.self = self;
    this.kind = flat.blueprint.kinds().get(self.kind());
    this.path = parent == null ? self.name() : parent.path + "." + self.name();
    members = new ArrayList<>(kind.children());
    wires = new ArrayList<>(kind.wires());
    kind.connections().forEach(flat::note);
    for (int each = OUTSIDE; each < Math.max(1, kind.modes()); each++) {
      areas.put(each, new Area());
    }
  }

  Area area(int mode) {
    return areas.get(mode);
  }

  boolean isDormant() {
    return signals.contains("dormant");
  }

  /** Work that waits for itself is a deadlock, which no checked program may have. */
  private void once(String name, Runnable action) {
    Boolean hasEnded = work.putIfAbsent(name, false);
    if (hasEnded == null) {
      action.run();
      work.put(name, true);
    } else if (!hasEnded) {
      throw new AssertionError("a deadlock at " + flat.now + ": " + name + " of " + path);
    }
  }

  void runTag() {
    prepare();
    for (int i = 0; i < kind.reactions().size(); i++) {
      runInTurn(i);
    }
    for (Wire wire : wires) {
      Long value = isIn(wire.mode(), mode) && wire.delay() != NONE ? valueOf(wire.from()) : null;
      if (value != null) {
        flat.add(area(wire.mode()), wire, flat.now.time() + wire.delay(), value);
      }
    }
    for (FlatInstance child : children.values()) {
      if (isIn(child.self.mode(), mode)) {
        child.runTag();
      } else if (signals.contains("shutdown")) {
        flat.reached.add(Case.DORMANT_SHUTDOWN);
        child.shutDownAlone();
      }
    }
  }

  /** What must come before anything else of this instance. */
  private void prepare() {
    once(
        "mutations",
        () -> {
          if (!isDormant()) {
            begin();
          }
          for (int i = 0; i < kind.reactions().size(); i++) {
            if (kind.reactions().get(i).isMutation()) {
              runIfTriggered(i);
            }
          }
          for (FlatInstance child : children.values()) {
            signals.stream()
                .filter(Set.of("shutdown", "dormant")::contains)
                .forEach(child.signals::add);
          }
        });
  }

  private void begin() {
    if (signals.contains("reset")) {
      areas.forEach(
          (each, area) -> area.needsReset |= each != OUTSIDE && (area.hasStarted || each == 0));
      flat.reached.add(mode == 0 ? Case.RESET : Case.NESTED_RESET);
      // The mode that it leaves may have events at this very tag.
      dropEvents();
      left = mode;
      mode = 0;
      isEntering = true;
      keepTime(true);
    }
    open(OUTSIDE, signals);
    if (isEntering) {
      enter();
    }
    for (Flat.Event event : List.copyOf(flat.events)) {
      if ((event.area == area(OUTSIDE) || event.area == area(mode)) && event.tag.equals(flat.now)) {
        flat.events.remove(event);
        if (event.source instanceof Timer timer) {
          fire(timer);
        } else if (event.source instanceof Action action) {
          present.put(action.name(), event.value);
        } else {
          arrivals.put(event.source, event.value);
        }
      }
    }
  }

  private void enter() {
    for (Child member : members) {
      boolean isRecursive =
          member.mode() > 0 && flat.causality.reachedFrom(member.kind()).contains(self.kind());
      boolean isResumed =
          kind.reactions().stream()
              .anyMatch(it -> Boolean.FALSE.equals(it.enters().get(member.mode())));
      if (isRecursive
          && children.containsKey(member.name())
          && (area(member.mode()).needsReset || (member.mode() == left && !isResumed))) {
        flat.reached.add(Case.RECURSION_DROPPED);
        remove(member.name());
      }
    }
    Area area = area(mode);
    if (!area.hasStarted) {
      modeSignals.add("startup");
    }
    if (area.needsReset) {
      modeSignals.add("reset");
    }
    area.hasStarted = true;
    area.needsReset = false;
    isEntering = false;
    open(mode, modeSignals);
  }

  private void open(int which, Set<String> given) {
    if (!given.contains("startup") && !given.contains("reset")) {
      return;
    }
    flat.events.removeIf(event -> event.area == area(which));
    area(which).lastAccepted.clear();
    for (Blueprint.Variable variable : kind.variables()) {
      if (variable.mode() == which && (variable.resets() || given.contains("startup"))) {
        variables.put(variable.name(), 0L);
      }
    }
    for (Timer timer : kind.timers()) {
      if (timer.mode() == which && timer.offset() == 0) {
        fire(timer);
      } else if (timer.mode() == which) {
        flat.add(area(which), timer, flat.now.time() + timer.offset(), 1);
      }
    }
    for (Child member : members) {
      if (member.mode() == which) {
        FlatInstance child =
            children.computeIfAbsent(member.name(), name -> new FlatInstance(flat, this, member));
        if (given.contains("reset")) {
          child.signals.add("reset");
        }
      }
    }
  }

  private void fire(Timer timer) {
    present.put(timer.name(), 1L);
    if (timer.period() > 0) {
      flat.add(area(timer.mode()), timer, flat.now.time() + timer.period(), 1);
    }
  }

  void remove(String name) {
    FlatInstance child = children.remove(name);
    child.shutDownAlone();
    child.dropEvents();
  }

  private void shutDownAlone() {
    if (!signals.contains("startup")) {
      isDetached = true;
      signals.clear();
      signals.addAll(Set.of("shutdown", "dormant"));
      runTag();
    }
  }

  private void dropEvents() {
    flat.events.removeIf(event -> areas.containsValue(event.area));
    children.values().forEach(FlatInstance::dropEvents);
  }

  /** Runs a reaction after all that are declared before it. */
  private void runInTurn(int index) {
    Reaction reaction = kind.reactions().get(index);
    if (!reaction.isMutation() && reaction.belongsTo(mode)) {
      once(
          "reaction " + index,
          () -> {
            for (int earlier = 0; earlier < index; earlier++) {
              runInTurn(earlier);
            }
            runIfTriggered(index);
          });
    }
  }

  private void runIfTriggered(int index) {
    Reaction reaction = kind.reactions().get(index);
    boolean isAwake = !isDormant() && isIn(reaction.mode(), mode);
    if (reaction.triggers().stream()
        .anyMatch(it -> (isAwake || it.equals("shutdown")) && read(reaction, it) != null)) {
      FlatWorld world = new FlatWorld(this, reaction);
      Script.run(flat.blueprint, kind, index, flat.blueprint.saltOf(self.kind(), index), world);
      world.commit();
    }
  }

  Long read(Reaction reaction, String source) {
    if (!Blueprint.isLifecycle(source)) {
      return valueOf(source);
    }
    boolean isPresent = signals.contains(source);
    if (reaction.mode() != OUTSIDE) {
      isPresent =
          source.equals("shutdown")
              ? isPresent && area(reaction.mode()).hasStarted
              : reaction.mode() == mode && modeSignals.contains(source);
    }
    return isPresent ? Long.valueOf(1) : null;
  }

  private Long valueOf(String name) {
    int dot = name.indexOf(".o");
    if (dot >= 0) {
      FlatInstance child = children.get(name.substring(0, dot));
      return child == null || !isIn(child.self.mode(), mode)
          ? null
          : child.written(name.substring(dot + 1));
    }
    if (name.startsWith("i")) {
      return isDetached ? null : parent.written(self.name() + "." + name);
    }
    return present.get(name);
  }

  /** The value of an output, or of a child's input. */
  private Long written(String port) {
    prepare();
    for (Wire wire : wires) {
      if (wire.to().equals(port) && isIn(wire.mode(), mode)) {
        return wire.delay() == NONE ? valueOf(wire.from()) : arrivals.get(wire);
      }
    }
    for (int i = 0; i < kind.reactions().size(); i++) {
      if (kind.reactions().get(i).writes().contains(port)) {
        runInTurn(i);
      }
    }
    return present.get(port);
  }

  /**
   * Describes the variables of this instance and those beneath it, and the ports of those that are
   * in active modes.
   */
  void describe(boolean isActive, List<String> lines) {
    variables.forEach((name, value) -> lines.add(path + "." + name + " = " + value));
    if (isActive && parent != null) {
      kind.inputNames("").forEach(name -> describePort(name, valueOf(name), lines));
    }
    if (isActive) {
      kind.outputNames("").forEach(name -> describePort(name, written(name), lines));
    } else {
      lines.add(path + Flat.INACTIVE);
    }
    children
        .values()
        .forEach(child -> child.describe(isActive && isIn(child.self.mode(), mode), lines));
    int next = transition == null ? mode : transition.getKey();
    lines.add(path + " is a K" + self.kind() + (kind.modes() == 0 ? "" : " in m" + next));
  }

  private void describePort(String name, Long value, List<String> lines) {
    if (value != null) {
      lines.add(path + "." + name + " = " + value);
    }
  }

  void endTag() {
    children.values().forEach(FlatInstance::endTag);
    if (transition != null) {
      left = mode;
      mode = transition.getKey();
      area(mode).needsReset |= transition.getValue();
      isEntering = true;
      flat.add(area(OUTSIDE), area(OUTSIDE), flat.now.time(), 0);
    }
    transition = null;
    signals.clear();
    modeSignals.clear();
    present.clear();
    arrivals.clear();
    work.clear();
  }

  void keepTime(boolean isRunning) {
    areas.forEach((each, area) -> flat.keepTime(area, isRunning && isIn(each, mode)));
    children.values().forEach(child -> child.keepTime(isRunning && isIn(child.self.mode(), mode)));
  }
}
