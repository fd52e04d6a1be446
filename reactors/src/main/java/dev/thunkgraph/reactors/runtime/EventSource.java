package dev.thunkgraph.reactors.runtime;

import static java.util.Objects.requireNonNullElse;

import dev.thunkgraph.reactors.Tag;
import dev.thunkgraph.reactors.time.Ticks;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One timer, action or delayed wire of an instance, with its pending events. Their tags are in the
 * time of its mode. Only the earliest is entered in the mode's {@link EventQueue}.
 */
public sealed class EventSource permits SpacedEventSource, WatchdogSource {
  /** Its id in the queue of its mode. */
  final int id;

  final int mode;

  final EventQueue queue;

  /** The {@code EventModel} of the timer or action, or the {@code Wire}. */
  public final Object origin;

  /** The period of a timer, or the delay of an action or wire. */
  public final long delay;

  /** The first event, which is mostly the only one. */
  public long time = Ticks.NEVER;

  long microstep;

  /** The first event's payload. Null stands for {@code true}, which saves a write barrier. */
  private @Nullable Object value;

  /** How many times it has been scheduled, and what that count was for the first event. */
  private int count;

  private int serial;

  /**
   * How many times it has been scheduled since the event that was last taken. By that, a record
   * finds the event's cause.
   */
  int ageOfTaken;

  private record Pending(Object payload, int serial) {}

  private @Nullable TreeMap<Tag, Pending> later;

  EventSource(int id, int mode, EventQueue queue, Object source, long delay) {
    this.id = id;
    this.mode = mode;
    this.queue = queue;
    this.origin = source;
    this.delay = delay;
  }

  /**
   * Adds an event for the time {@code due}, after the present tag, subject to the source's spacing.
   */
  public void schedule(long due, long now, long nowMicrostep, Object payload) {
    count++;
    long at = accept(due > now ? due : now, payload);
    if (at != Ticks.NEVER) {
      add(at, at == now ? nowMicrostep + 1 : 0, payload);
    }
    requeue();
  }

  public void requeue() {
    queue.put(id, time, microstep);
  }

  /** The time that an event gets, or {@link Ticks#NEVER} if there is to be no new one. */
  long accept(long due, Object payload) {
    return due;
  }

  /** Adds an event. It goes after those that are there for the same time. */
  public void add(long at, long atMicrostep, Object payload) {
    if (time == Ticks.NEVER) {
      setFirst(at, atMicrostep, payload, count);
    } else {
      addAnother(at, atMicrostep, payload);
    }
  }

  private void setFirst(long at, long atMicrostep, Object payload, int itsSerial) {
    time = at;
    microstep = atMicrostep;
    serial = itsSerial;
    if (!Boolean.TRUE.equals(payload)) {
      value = payload;
    }
  }

  private void addAnother(long at, long atMicrostep, Object payload) {
    Tag last = lastAt(at);
    if (later == null) {
      later = new TreeMap<>();
    }
    if (at < time) {
      later.put(new Tag(time, microstep), new Pending(payload(), serial));
      value = null;
      setFirst(at, atMicrostep, payload, count);
    } else {
      long free = last == null ? atMicrostep : Math.max(atMicrostep, last.microstep() + 1);
      later.put(new Tag(at, free), new Pending(payload, count));
    }
  }

  @Nullable Tag lastAt(long at) {
    Tag last = later == null ? null : later.floorKey(new Tag(at, Long.MAX_VALUE));
    if (last != null) {
      return last.time() == at ? last : null;
    }
    return time == at ? new Tag(time, microstep) : null;
  }

  void remove(Tag tag) {
    if (later == null || later.remove(tag) == null) {
      take();
    }
  }

  /**
   * Removes an event that is due, and returns its payload. The next event is queued for a later
   * tag, even if it is overdue.
   */
  Object takeDue(long now, long nowMicrostep) {
    ageOfTaken = count - serial;
    Object taken = take();
    if (time != Ticks.NEVER) {
      boolean isLate = !Ticks.isBefore(now, nowMicrostep, time, microstep);
      queue.put(id, isLate ? now : time, isLate ? nowMicrostep + 1 : microstep);
    }
    return taken;
  }

  private Object payload() {
    return requireNonNullElse(value, true);
  }

  private Object take() {
    Object taken = payload();
    time = Ticks.NEVER;
    value = null;
    if (later != null && !later.isEmpty()) {
      Map.Entry<Tag, Pending> next = later.pollFirstEntry();
      setFirst(
          next.getKey().time(),
          next.getKey().microstep(),
          next.getValue().payload,
          next.getValue().serial);
    }
    return taken;
  }

  /** Moves all events at the first event's time by some microsteps. */
  void shift(long microsteps) {
    microstep += microsteps;
    if (later != null) {
      Map<Tag, Pending> sameTime = later.headMap(new Tag(time, Long.MAX_VALUE));
      Map<Tag, Pending> moved = new TreeMap<>();
      sameTime.forEach((tag, it) -> moved.put(new Tag(time, tag.microstep() + microsteps), it));
      sameTime.clear();
      later.putAll(moved);
    }
  }

  void clear() {
    time = Ticks.NEVER;
    value = null;
    later = null;
  }

  /** A copy of all its events. */
  public Map<Tag, Object> events() {
    Map<Tag, Object> all = new TreeMap<>();
    if (later != null) {
      later.forEach((tag, pending) -> all.put(tag, pending.payload));
    }
    if (time != Ticks.NEVER) {
      all.put(new Tag(time, microstep), payload());
    }
    return all;
  }
}
