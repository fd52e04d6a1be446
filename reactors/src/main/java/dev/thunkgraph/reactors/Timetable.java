package dev.thunkgraph.reactors;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What lies ahead of one instance: its own {@link Line}s, and the earliest event of each child. It
 * is itself the queue of those outside modes, and each mode has another. Lines have even ids, and
 * children odd ones.
 */
final class Timetable extends EventQueue {
  /** The id of the first tag of a mode that has been entered. */
  static final int ENTRY = 0;

  private static final Line[] NO_LINES = {};

  final @Nullable Modes modes;

  /**
   * By half their id, less 1: the timers and actions, and then delayed wires that have been used.
   */
  private @Nullable Line[] lines;

  private @Nullable Flights flights;

  private static final class Flights {
    final Map<Wire, Line> byWire = new HashMap<>();
    final ArrayDeque<Integer> freeIds = new ArrayDeque<>(0);
  }

  Timetable(Layout layout, Object[] parameters) {
    ReactorClass type = layout.type;
    // Few of its own events are pending at once, as a rule.
    expect(layout.membersIn(Mode.NONE).size() + Math.min(type.events.size(), 3));
    modes = type.modes.isEmpty() ? null : new Modes(type);
    lines = type.events.isEmpty() ? NO_LINES : new Line[type.events.size()];
    for (int i = 0; i < lines.length; i++) {
      lines[i] = newLine(2 * i + 2, type.events.get(i), parameters);
    }
  }

  private Line newLine(int id, Element event, Object[] parameters) {
    Span span = event instanceof Timer timer ? timer.period : ((Action<?>) event).delay;
    long delay = span.ticks(parameters);
    EventQueue queue = queueOf(event.mode);
    return event instanceof Action<?> action && action.spacing != null
        ? new SpacedLine(id, queue, action, delay, action.spacing.ticks(parameters))
        : new Line(id, event.mode, queue, event, delay);
  }

  static int idOf(Member member) {
    return 2 * member.index + 1;
  }

  static boolean isMember(int id) {
    return (id & 1) != 0;
  }

  static int memberOf(int id) {
    return id >> 1;
  }

  static int eventOf(int id) {
    return (id >> 1) - 1;
  }

  Line lineOf(int id) {
    return line(eventOf(id));
  }

  private Line line(int event) {
    return requireNonNull(lines[event]);
  }

  /** Those of its timers and actions, until a delayed wire is first used. */
  @SuppressWarnings("NullAway") // Only the places of wires are ever empty.
  Line[] declaredLines() {
    return lines;
  }

  Line lineOf(Wire wire, PlannedInstance owner) {
    if (flights == null) {
      flights = new Flights();
    }
    Line line = flights.byWire.get(wire);
    if (line == null) {
      int next = 2 * (owner.layout.type.events.size() + flights.byWire.size()) + 2;
      int id = flights.freeIds.isEmpty() ? next : flights.freeIds.pop();
      long delay = requireNonNull(wire.delay).ticks(owner.parameters);
      line = new Line(id, wire.mode, queueOf(wire.mode), wire, delay);
      if (id >> 1 > lines.length) {
        lines = Arrays.copyOf(lines, id);
      }
      lines[eventOf(id)] = line;
      flights.byWire.put(wire, line);
    }
    return line;
  }

  /** Drops the values that are in flight on a wire that is gone. */
  void forget(Wire wire) {
    Line line = flights == null ? null : flights.byWire.remove(wire);
    if (line != null) {
      line.queue.remove(line.id);
      lines[eventOf(line.id)] = null;
      requireNonNull(flights).freeIds.push(line.id);
    }
  }

  List<Line> lines() {
    List<Line> all = new ArrayList<>();
    for (Line line : lines) {
      if (line != null) {
        all.add(line);
      }
    }
    return all;
  }

  Modes modes() {
    return requireNonNull(modes);
  }

  EventQueue queueOf(int mode) {
    return mode == Mode.NONE ? this : modes().regions[mode];
  }

  /** The time in a mode, at a time of the instance. */
  long timeIn(int mode, long time) {
    if (mode == Mode.NONE) {
      return time;
    }
    Modes modes = modes();
    return mode == modes.current ? time - modes.active().lag : modes.regions[mode].frozen.time();
  }

  void requeue(Instance child) {
    queueOf(child.member.mode).put(idOf(child.member), child.nextTime, child.nextMicrostep);
  }

  /** Drops the events of a mode. Its children must then be reset. */
  void clear(int mode, ReactorClass type) {
    for (EventQueue queue = queueOf(mode); !queue.isEmpty(); ) {
      int id = queue.takeFirst();
      if (id != ENTRY && !isMember(id)) {
        lineOf(id).clear();
      }
    }
    for (int event = 0; event < type.events.size(); event++) {
      if (line(event).mode == mode) {
        line(event).clear();
      }
    }
  }

  /** For an instance with modes: applies the transition that the tag has asked for, if any. */
  void endTag(long time, long microstep, PlannedInstance owner) {
    Modes modes = modes();
    modes.signals = 0;
    if (modes.requested != Mode.NONE) {
      modes.switchTo(modes.requested, modes.isRequestedByReset, time, microstep);
      modes.requested = Mode.NONE;
      shiftActiveMode(time, microstep - modes.active().frozen.microstep(), owner);
      put(ENTRY, time, microstep + 1);
    }
    report(owner);
  }

  /** See {@link Instance#shift}. */
  void shift(long time, long microsteps, PlannedInstance owner) {
    shift(this, time, microsteps, owner);
    if (modes != null) {
      shiftActiveMode(time, microsteps, owner);
    }
  }

  private void shiftActiveMode(long time, long microsteps, PlannedInstance owner) {
    Modes.Region region = modes().active();
    if (!region.needsReset && microsteps != 0) {
      shift(region, time - region.lag, microsteps, owner);
    }
  }

  private void shift(EventQueue queue, long time, long microsteps, PlannedInstance owner) {
    List<Integer> ids = new ArrayList<>();
    long entryMicrostep = 0;
    while (queue.firstTime() == time) {
      long microstep = queue.firstMicrostep();
      int id = queue.takeFirst();
      entryMicrostep = id == ENTRY ? microstep : entryMicrostep;
      ids.add(id);
    }
    for (int id : ids) {
      if (id == ENTRY) {
        queue.put(id, time, entryMicrostep + microsteps);
      } else if (isMember(id)) {
        Instance child = requireNonNull(owner.children[memberOf(id)]);
        child.shift(time, microsteps);
        requeue(child);
      } else {
        lineOf(id).shift(microsteps);
        lineOf(id).requeue();
      }
    }
  }

  /** Tells the instance its earliest event, which is all that its parent learns. */
  void report(Instance owner) {
    owner.nextTime = firstTime();
    owner.nextMicrostep = firstMicrostep();
    if (modes != null && !modes.isEntering) {
      EventQueue queue = modes.active();
      long time = Ticks.sum(queue.firstTime(), modes.active().lag);
      if (Tag.isBefore(time, queue.firstMicrostep(), owner.nextTime, owner.nextMicrostep)) {
        owner.nextTime = time;
        owner.nextMicrostep = queue.firstMicrostep();
      }
    }
  }
}
