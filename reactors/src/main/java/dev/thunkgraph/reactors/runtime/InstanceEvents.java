package dev.thunkgraph.reactors.runtime;

import static java.util.Objects.requireNonNull;

import dev.thunkgraph.reactors.model.ClassModel;
import dev.thunkgraph.reactors.model.Delay;
import dev.thunkgraph.reactors.model.EventModel;
import dev.thunkgraph.reactors.model.ModeModel;
import dev.thunkgraph.reactors.plan.ClassLayout;
import dev.thunkgraph.reactors.plan.Member;
import dev.thunkgraph.reactors.plan.Wire;
import dev.thunkgraph.reactors.time.Ticks;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The future events of one instance: those of its own {@link EventSource}s, and the earliest event
 * of each child. This object is the queue for everything outside modes, and each mode has a queue
 * of its own. In those queues, sources have even ids and children odd ones.
 */
public final class InstanceEvents extends EventQueue {
  /** The id of the event that gives a newly entered mode its first tag. */
  public static final int ENTRY = 0;

  private static final EventSource[] NO_SOURCES = {};

  final @Nullable ModeStates modes;

  /**
   * Indexed by {@code id / 2 - 1}: the timers and actions, and then the delayed wires that have
   * been used.
   */
  private @Nullable EventSource[] eventSources;

  private @Nullable DelayedWires delayedWires;

  private static final class DelayedWires {
    final Map<Wire, EventSource> byWire = new HashMap<>();
    final ArrayDeque<Integer> freeIds = new ArrayDeque<>(0);
  }

  InstanceEvents(DefinedInstance owner) {
    ClassLayout layout = owner.layout;
    ClassModel type = layout.type;
    // Few of its own events are pending at once, as a rule.
    expect(layout.membersIn(ModeModel.NONE).size() + Math.min(type.events.size(), 3));
    modes = type.modes.isEmpty() ? null : new ModeStates(type);
    eventSources = type.events.isEmpty() ? NO_SOURCES : new EventSource[type.events.size()];
    for (int i = 0; i < eventSources.length; i++) {
      eventSources[i] = newSource(2 * i + 2, type.events.get(i), owner);
    }
  }

  private EventSource newSource(int id, EventModel event, DefinedInstance owner) {
    Object[] parameters = owner.parameters;
    EventQueue queue = queueOf(event.mode());
    if (!(event instanceof EventModel.OfAction action)) {
      return new EventSource(
          id, event.mode(), queue, event, ((EventModel.OfTimer) event).period().ticks(parameters));
    }
    long delay = action.delay().ticks(parameters);
    if (action.handler() != null) {
      return new WatchdogSource(id, queue, action, delay, owner);
    }
    Delay spacing = action.spacing();
    return spacing == null
        ? new EventSource(id, event.mode(), queue, event, delay)
        : new SpacedEventSource(id, queue, action, delay, spacing.ticks(parameters));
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

  EventSource sourceOf(int id) {
    return sourceAt(eventOf(id));
  }

  private EventSource sourceAt(int event) {
    return requireNonNull(eventSources[event]);
  }

  /** The sources of its timers and actions. Call it before any delayed wire is used. */
  @SuppressWarnings("NullAway") // Only the entries of wires are ever null.
  EventSource[] declaredSources() {
    return eventSources;
  }

  public EventSource sourceOf(Wire wire, DefinedInstance owner) {
    if (delayedWires == null) {
      delayedWires = new DelayedWires();
    }
    EventSource eventSource = delayedWires.byWire.get(wire);
    if (eventSource == null) {
      int next = 2 * (owner.layout.type.events.size() + delayedWires.byWire.size()) + 2;
      int id = delayedWires.freeIds.isEmpty() ? next : delayedWires.freeIds.pop();
      long delay = requireNonNull(wire.delay).ticks(owner.parameters);
      eventSource = new EventSource(id, wire.mode, queueOf(wire.mode), wire, delay);
      if (id >> 1 > eventSources.length) {
        eventSources = Arrays.copyOf(eventSources, id);
      }
      eventSources[eventOf(id)] = eventSource;
      delayedWires.byWire.put(wire, eventSource);
    }
    return eventSource;
  }

  /** Drops the values that are in flight on a wire that is gone. */
  void dropEventsOf(Wire wire) {
    EventSource eventSource = delayedWires == null ? null : delayedWires.byWire.remove(wire);
    if (eventSource != null) {
      eventSource.queue.remove(eventSource.id);
      eventSources[eventOf(eventSource.id)] = null;
      requireNonNull(delayedWires).freeIds.push(eventSource.id);
    }
  }

  public List<EventSource> eventSources() {
    List<EventSource> all = new ArrayList<>();
    for (EventSource eventSource : eventSources) {
      if (eventSource != null) {
        all.add(eventSource);
      }
    }
    return all;
  }

  public ModeStates modes() {
    return requireNonNull(modes);
  }

  EventQueue queueOf(int mode) {
    return mode == ModeModel.NONE ? this : modes().queues[mode];
  }

  /** Converts a time of the instance to the time in one of its modes. */
  long timeIn(int mode, long time) {
    if (mode == ModeModel.NONE) {
      return time;
    }
    ModeStates modes = modes();
    return mode == modes.current ? time - modes.active().lag : modes.queues[mode].frozen.time();
  }

  public void requeue(Instance child) {
    queueOf(child.member.mode).put(idOf(child.member), child.nextTime, child.nextMicrostep);
  }

  /** Drops the events of a mode. Its children must then be reset. */
  void clear(int mode, ClassModel type) {
    for (EventQueue queue = queueOf(mode); !queue.isEmpty(); ) {
      int id = queue.takeFirst();
      if (id != ENTRY && !isMember(id)) {
        sourceOf(id).clear();
      }
    }
    for (int event = 0; event < type.events.size(); event++) {
      if (sourceAt(event).mode == mode) {
        sourceAt(event).clear();
      }
    }
  }

  /** For an instance with modes: applies the transition that the tag has asked for, if any. */
  void endTag(long time, long microstep, DefinedInstance owner) {
    ModeStates modes = modes();
    modes.signals = 0;
    if (modes.requested != ModeModel.NONE) {
      modes.switchTo(modes.requested, modes.isRequestedByReset, time, microstep);
      modes.requested = ModeModel.NONE;
      owner.noteSwitched(modes.isRequestedByReset);
      shiftActiveMode(time, microstep - modes.active().frozen.microstep(), owner);
      put(ENTRY, time, microstep + 1);
    }
    updateNextOf(owner);
  }

  /** See {@link Instance#shift}. */
  void shift(long time, long microsteps, DefinedInstance owner) {
    shift(this, time, microsteps, owner);
    if (modes != null) {
      shiftActiveMode(time, microsteps, owner);
    }
  }

  private void shiftActiveMode(long time, long microsteps, DefinedInstance owner) {
    ModeStates.ModeQueue queue = modes().active();
    if (!queue.needsReset && microsteps != 0) {
      shift(queue, time - queue.lag, microsteps, owner);
    }
  }

  private void shift(EventQueue queue, long time, long microsteps, DefinedInstance owner) {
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
        sourceOf(id).shift(microsteps);
        sourceOf(id).requeue();
      }
    }
  }

  /** Sets the instance's earliest event, which is all that its parent knows of its events. */
  void updateNextOf(Instance owner) {
    owner.nextTime = firstTime();
    owner.nextMicrostep = firstMicrostep();
    if (modes != null && !modes.isEntering) {
      EventQueue queue = modes.active();
      long time = Ticks.sum(queue.firstTime(), modes.active().lag);
      if (Ticks.isBefore(time, queue.firstMicrostep(), owner.nextTime, owner.nextMicrostep)) {
        owner.nextTime = time;
        owner.nextMicrostep = queue.firstMicrostep();
      }
    }
  }
}
