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

  private @Nullable TreeMap<Tag, Object> later;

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
      time = at;
      microstep = atMicrostep;
      if (!Boolean.TRUE.equals(payload)) {
        value = payload;
      }
    } else {
      addAnother(at, atMicrostep, payload);
    }
  }

  private void addAnother(long at, long atMicrostep, Object payload) {
    Tag last = lastAt(at);
    if (later == null) {
      later = new TreeMap<>();
    }
    if (at < time) {
      later.put(new Tag(time, microstep), payload());
      time = Ticks.NEVER;
      value = null;
      add(at, atMicrostep, payload);
    } else {
      long free = last == null ? atMicrostep : Math.max(atMicrostep, last.microstep() + 1);
      later.put(new Tag(at, free), payload);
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
      Map.Entry<Tag, Object> next = later.pollFirstEntry();
      add(next.getKey().time(), next.getKey().microstep(), next.getValue());
    }
    return taken;
  }

  /** Moves all events at the first event's time by some microsteps. */
  void shift(long microsteps) {
    microstep += microsteps;
    if (later != null) {
      Map<Tag, Object> sameTime = later.headMap(new Tag(time, Long.MAX_VALUE));
      Map<Tag, Object> moved = new TreeMap<>();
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
    Map<Tag, Object> all = later == null ? new TreeMap<>() : new TreeMap<>(later);
    if (time != Ticks.NEVER) {
      all.put(new Tag(time, microstep), payload());
    }
    return all;
  }
}
