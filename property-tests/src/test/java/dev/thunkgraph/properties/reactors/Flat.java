package dev.thunkgraph.properties.reactors;

import com.google.common.collect.Iterables;
import dev.thunkgraph.reactors.Tag;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * The naive interpreter. It has one list of all events, in the program's own time, and moves each
 * of them by hand when its mode is resumed. At every tag it visits every instance.
 */
final class Flat {
  /** What a run may come across. */
  enum Case {
    MUTATION,
    REFUSAL,
    DELETION,
    RESET,
    NESTED_RESET,
    HISTORY,
    MICROSTEP_POSTPONED,
    RECURSION_DROPPED,
    DORMANT_SHUTDOWN,
    EARLY_EVENT,
    BANK,
    MULTIPORT,
    INTERLEAVING,
    REPETITION
  }

  /** The part of an instance that is one mode, or all that is outside its modes. */
  static final class Area {
    /** Null while time passes in it. */
    Tag frozenAt;

    final IdentityHashMap<Object, Long> lastAccepted = new IdentityHashMap<>();
    boolean hasStarted;
    boolean needsReset;
  }

  /** {@code source} is a timer, action or wire, or the area itself for the entry of a mode. */
  static final class Event {
    final Area area;
    final Object source;
    Tag tag;
    long value;

    Event(Area area, Object source, Tag tag, long value) {
      this.area = area;
      this.source = source;
      this.tag = tag;
      this.value = value;
    }
  }

  /** Ends the line of an instance in an inactive mode. */
  static final String INACTIVE = " is inactive";

  final Blueprint blueprint;
  final Causality causality;
  final List<Event> events = new ArrayList<>();
  final List<String> lines = new ArrayList<>();
  final Set<Case> reached = EnumSet.noneOf(Case.class);
  Tag now = Tag.ZERO;
  boolean isStopRequested;

  /** Null unless {@link #states()} has been asked for. */
  private Map<Tag, List<String>> states;

  Flat(Blueprint blueprint) {
    this.blueprint = blueprint;
    this.causality = new Causality(blueprint);
  }

  /** For each tag, a line for each instance, variable and port that is present. */
  Map<Tag, List<String>> states() {
    states = new TreeMap<>();
    trace();
    return states;
  }

  /** As {@link Built#step} gives it. */
  List<String> trace() {
    FlatInstance main =
        new FlatInstance(this, null, new Blueprint.Child("main", Blueprint.OUTSIDE, 0));
    List<String> trace = new ArrayList<>();
    boolean isLast = false;
    for (int tags = 0; tags < Blueprint.MOST_TAGS; tags++) {
      if (isLast) {
        main.signals.add("shutdown");
      }
      main.runTag();
      if (states != null) {
        main.describe(true, states.computeIfAbsent(now, tag -> new ArrayList<>()));
      }
      main.endTag();
      main.keepTime(true);
      trace.add(now.toString());
      trace.addAll(lines.stream().sorted().toList());
      lines.clear();
      if (isLast) {
        break;
      }
      Tag soonest = new Tag(now.time(), now.microstep() + 1);
      Tag timeout = new Tag(Blueprint.TIMEOUT, 0);
      Tag next =
          events.stream()
              .filter(event -> event.area.frozenAt == null)
              .map(event -> event.tag)
              .min(Comparator.naturalOrder())
              .filter(tag -> tag.compareTo(timeout) < 0)
              .orElse(timeout);
      now = isStopRequested || next.compareTo(soonest) < 0 ? soonest : next;
      isLast = isStopRequested || now.equals(timeout);
    }
    return trace;
  }

  /**
   * Adds an event at the first tag of a time that is still to come, and that its source has free.
   */
  void add(Area area, Object source, long time, long value) {
    Tag tag = new Tag(time, time == now.time() ? now.microstep() + 1 : 0);
    for (Event taken = lastAt(area, source, time);
        taken != null && taken.tag.compareTo(tag) >= 0; ) {
      tag = new Tag(time, tag.microstep() + 1);
    }
    events.add(new Event(area, source, tag, value));
  }

  private Event lastAt(Area area, Object source, long time) {
    return events.stream()
        .filter(event -> event.area == area && event.source == source && event.tag.time() == time)
        .max(Comparator.comparing(event -> event.tag))
        .orElse(null);
  }

  void schedule(Area area, Blueprint.Action action, int extra, long value) {
    long time = now.time() + action.delay() + extra;
    Long last = action.spacing() == 0 ? Long.valueOf(time) : area.lastAccepted.get(action);
    Event pending = last == null ? null : lastAt(area, action, last);
    boolean isEarly =
        action.spacing() == 0
            ? pending != null
            : action.spacing() > 0 && last != null && time < last + action.spacing();
    if (isEarly) {
      reached.add(Case.EARLY_EVENT);
      if (action.policy().equals("DROP")) {
        return;
      } else if (action.policy().equals("UPDATE")) {
        events.remove(pending);
      } else if (action.policy().equals("REPLACE") && pending != null) {
        pending.value = value;
        return;
      } else {
        time = last + action.spacing();
      }
    }
    area.lastAccepted.put(action, time);
    add(area, action, time, value);
  }

  /** Notes the kinds of connection that an instance starts with. */
  void note(Blueprint.Connection connection) {
    List<String> sources = Blueprint.Connection.channelsOf(connection.from());
    if (sources.size() > 1
        && sources.size() < Blueprint.Connection.channelsOf(connection.to()).size()) {
      reached.add(Case.REPETITION);
    }
    for (Blueprint.End end : Iterables.concat(connection.from(), connection.to())) {
      boolean isOfBank = end.channels().get(0).contains("].");
      boolean isMultiport = end.channels().get(0).endsWith("]");
      if (end.channel() == Blueprint.NONE && isOfBank) {
        reached.add(isMultiport && end.isInterleaved() ? Case.INTERLEAVING : Case.BANK);
      } else if (end.channel() == Blueprint.NONE && isMultiport) {
        reached.add(Case.MULTIPORT);
      }
    }
  }

  /** Stops or restarts the time of an area. */
  void keepTime(Area area, boolean isRunning) {
    Tag frozen = area.frozenAt;
    area.frozenAt = isRunning ? null : frozen == null ? now : frozen;
    if (frozen == null || !isRunning) {
      return;
    }
    long pause = now.time() - frozen.time();
    area.lastAccepted.replaceAll((action, time) -> time + pause);
    for (Event event : events) {
      if (event.area == area) {
        if (event.tag.compareTo(frozen) <= 0) {
          throw new AssertionError("the event at " + event.tag + " was due before " + frozen);
        }
        boolean isImminent = event.tag.time() == frozen.time();
        long microstep =
            event.tag.microstep() + (isImminent ? now.microstep() - frozen.microstep() : 0);
        event.tag = new Tag(event.tag.time() + pause, microstep);
        reached.add(isImminent ? Case.MICROSTEP_POSTPONED : Case.HISTORY);
      }
    }
  }
}
