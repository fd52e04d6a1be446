package dev.thunkgraph.reactors.playback;

import static java.util.Objects.requireNonNull;

import dev.thunkgraph.graph.Rewrite;
import dev.thunkgraph.graph.Rewrite.Assigned.Origin;
import dev.thunkgraph.graph.steps.CellValue;
import dev.thunkgraph.graph.steps.ReactorShape;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.reactors.Reading;
import dev.thunkgraph.reactors.RecordedStep;
import dev.thunkgraph.reactors.Tag;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A value that a cell was given, or the payload of an event that was scheduled. */
final class Assignment extends Played {
  final int cell;
  final Origin origin;
  CellValue value;

  /**
   * The step that made it; else the assignment that a wire took it from, or that scheduled it. Null
   * if that is not in the segment.
   */
  @Nullable Played cause;

  /** For an event: whose it is, and how many later ones its source was given before the segment. */
  Rewrite.@Nullable Assigned event;

  int ageBefore;

  /** The object itself, once a replay has needed or made it. */
  @Nullable Object object;

  Assignment(
      PlayedInstance instance, Tag tag, int order, int cell, Origin origin, CellValue value) {
    super(instance, tag, order);
    this.cell = cell;
    this.origin = origin;
    this.value = value;
  }

  /**
   * The first assignment of its chain of wires and events that has the value or the object, or else
   * the last of that chain.
   */
  Assignment holder() {
    Assignment at = this;
    while (at.value.form() == CellValue.Form.UNRECORDED
        && at.object == null
        && at.cause instanceof Assignment earlier) {
      at = earlier;
    }
    return at;
  }

  boolean isUnrecorded() {
    return holder().value.form() == CellValue.Form.UNRECORDED;
  }

  /**
   * Its name as a reactor sees it: {@code in[2]} for its own, and {@code child.in[2]} for a
   * child's.
   */
  String nameIn(PlayedInstance viewer) {
    return (viewer == instance ? "" : instance.name + ".") + instance.shape.nameOf(cell);
  }

  /** Likewise, the name of the declaration. */
  String declarationIn(PlayedInstance viewer) {
    int bracket = instance.name.indexOf('[');
    String child = bracket < 0 ? instance.name : instance.name.substring(0, bracket);
    return (viewer == instance ? "" : child + ".") + instance.shape.partAt(cell).name();
  }

  boolean isTimer() {
    return instance.shape.partAt(cell).role() == ReactorShape.Role.TIMER;
  }

  boolean isAction() {
    return instance.shape.partAt(cell).role() == ReactorShape.Role.ACTION;
  }

  Reading toReading(String name) {
    Assignment holder = holder();
    Value recorded = holder.value.value();
    if (recorded != null) {
      return new Reading(name, Reading.Status.RECORDED, FrozenViews.of(recorded));
    }
    if (holder.object != null) {
      return new Reading(name, Reading.Status.REPLAYED, FrozenViews.ofObject(holder.object));
    }
    return new Reading(
        name,
        holder.value.form() == CellValue.Form.EMPTY
            ? Reading.Status.ABSENT
            : Reading.Status.NOT_RECORDED,
        null);
  }

  /** For one that no step made. */
  RecordedStep toLine() {
    List<Reading> set = List.of(toReading(nameIn(instance)));
    return switch (origin) {
      case RESTATED -> line(RecordedStep.Kind.START, "before the record", set);
      case INITIAL -> line(RecordedStep.Kind.START, "initial value", set);
      case OUTSIDE, REACTION -> line(RecordedStep.Kind.EVENT, "from outside", set);
      case WIRE -> line(RecordedStep.Kind.WIRE, "wire" + fromWhere(), set);
      case EVENT ->
          isTimer()
              ? line(RecordedStep.Kind.EVENT, "timer " + nameIn(instance), List.of())
              : line(
                  RecordedStep.Kind.EVENT,
                  requireNonNull(event).source() >= 0 ? "action" : "delayed wire" + fromWhere(),
                  set);
    };
  }

  private String fromWhere() {
    return cause instanceof Assignment from ? " from " + from.fullName() : "";
  }

  private String fullName() {
    return instance.path() + "." + nameIn(instance);
  }
}
