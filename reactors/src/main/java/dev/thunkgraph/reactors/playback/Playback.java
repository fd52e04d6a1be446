package dev.thunkgraph.reactors.playback;

import static java.util.Objects.requireNonNull;

import dev.thunkgraph.graph.Rewrite;
import dev.thunkgraph.graph.Rewrite.Assigned.Origin;
import dev.thunkgraph.graph.history.record.StepSegments;
import dev.thunkgraph.graph.live.StepUnpacker;
import dev.thunkgraph.graph.steps.CellValue;
import dev.thunkgraph.hashing.MalformedDataException;
import dev.thunkgraph.reactors.Tag;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Applies the rewrites of one segment, in order, to a model of the instances. Each value in that
 * model is linked to what caused it. It runs none of the program's code.
 */
final class Playback {
  static final Tag END = new Tag(Long.MAX_VALUE, Long.MAX_VALUE);

  final StepSegments.Segment segment;

  /** In the order in which they appeared, with those that have been deleted. */
  final Map<Long, PlayedInstance> instances = new LinkedHashMap<>();

  /** The last tag that has been played, or else the one before the segment. */
  Tag tag;

  boolean hasPlayedATag;

  /** Whether it has stopped before the end of its segment. */
  boolean hasMore;

  private final StepUnpacker rewrites;
  private int order;

  Playback(StepSegments segments, StepSegments.Segment segment) {
    this.segment = segment;
    this.tag = tagBefore(segment).orElse(Tag.ZERO);
    this.rewrites =
        new StepUnpacker(
            segments.root(), segment.time(), segment.microstep(), segments.read(segment));
  }

  /** Empty for the first segment of an execution that started from nothing. */
  static Optional<Tag> tagBefore(StepSegments.Segment segment) {
    return segment.time() < 0
        ? Optional.empty()
        : Optional.of(new Tag(segment.time(), segment.microstep()));
  }

  String note() {
    return rewrites.note();
  }

  /**
   * Plays all tags up to and including {@code limit}, once. {@code listener} is told of each step
   * and mode change.
   */
  Playback playTo(Tag limit, Consumer<Played> listener) {
    for (Rewrite rewrite = rewrites.next(); rewrite != null; rewrite = rewrites.next()) {
      if (rewrite instanceof Rewrite.Advanced advanced) {
        Tag next = new Tag(advanced.time(), advanced.microstep());
        if (next.compareTo(limit) > 0) {
          hasMore = true;
          break;
        }
        tag = next;
        hasPlayedATag = true;
      } else if (rewrite instanceof Rewrite.Assigned assigned) {
        assign(assigned);
      } else if (rewrite instanceof Rewrite.Reacted reacted) {
        listener.accept(react(reacted));
      } else {
        applyRare(rewrite, listener);
      }
    }
    return this;
  }

  private void applyRare(Rewrite rewrite, Consumer<Played> listener) {
    if (rewrite instanceof Rewrite.Instantiated born) {
      instances.put(born.id().number(), new PlayedInstance(born, instances.get(born.parent())));
      return;
    }
    PlayedInstance instance = instance(rewrite.id().number());
    if (rewrite instanceof Rewrite.Switched switched) {
      PlayedSwitch change = new PlayedSwitch(instance, tag, order++, switched, isRestating());
      instance.mode = change;
      instance.request = null;
      if (!switched.isRestated()) {
        listener.accept(change);
      }
    } else if (rewrite instanceof Rewrite.Scheduled event) {
      CellValue payload = event.value();
      add(
          instance,
          event.source(),
          payload == null
              ? requireNonNull(instance(event.from()).cells[event.cell()])
              : new Assignment(instance, tag, order++, event.cell(), Origin.OUTSIDE, payload));
    } else if (rewrite instanceof Rewrite.Detached) {
      instance.detachedAt = tag;
    } else {
      instance.deletedAt = tag;
    }
  }

  private boolean isRestating() {
    return !hasPlayedATag && segment.time() >= 0;
  }

  private PlayedInstance instance(long id) {
    PlayedInstance instance = instances.get(id);
    if (instance == null) {
      throw new MalformedDataException("the steps of a run name the unknown instance " + id);
    }
    return instance;
  }

  private static void add(PlayedInstance owner, int source, Assignment payload) {
    owner.scheduled.computeIfAbsent(source, first -> new ArrayList<>()).add(payload);
  }

  private Assignment assign(Rewrite.Assigned rewrite) {
    PlayedInstance instance = instance(rewrite.id().number());
    CellValue value = Objects.requireNonNullElse(rewrite.value(), CellValue.UNRECORDED);
    Assignment before = instance.cells[rewrite.cell()];
    if (rewrite.origin() == Origin.RESTATED && before != null) {
      before.value = value;
      before.object = null;
      return before;
    }
    Origin origin =
        rewrite.origin() == Origin.RESTATED && !isRestating() ? Origin.INITIAL : rewrite.origin();
    Assignment assignment = new Assignment(instance, tag, order++, rewrite.cell(), origin, value);
    if (origin == Origin.WIRE) {
      assignment.cause = instance(rewrite.from()).cells[rewrite.source()];
    } else if (origin == Origin.EVENT) {
      List<Assignment> events =
          instance(rewrite.from()).scheduled.getOrDefault(rewrite.source(), List.of());
      assignment.event = rewrite;
      assignment.ageBefore = rewrite.age() - events.size();
      assignment.cause =
          rewrite.age() < events.size() ? events.get(events.size() - 1 - rewrite.age()) : null;
    }
    instance.cells[rewrite.cell()] = assignment;
    if (rewrite.cell() < instance.firstVariable) {
      instance.presentAt(tag).add(assignment);
      if (instance.parent != null && !tag.equals(instance.detachedAt)) {
        instance.parent.presentAt(tag).add(assignment);
      }
    }
    return assignment;
  }

  private PlayedStep react(Rewrite.Reacted rewrite) {
    PlayedInstance instance = instance(rewrite.id().number());
    PlayedStep step = new PlayedStep(instance, tag, order++, rewrite);
    BitSet read = rewrite.variablesRead();
    for (int i = read.nextSetBit(0); i >= 0; i = read.nextSetBit(i + 1)) {
      Assignment variable = instance.cells[instance.firstVariable + i];
      if (variable != null) {
        step.variables.add(variable);
      }
    }
    for (Rewrite effect : rewrite.effects()) {
      if (effect instanceof Rewrite.Assigned assigned) {
        Assignment made = assign(assigned);
        made.cause = step;
        step.set.add(made);
      } else if (effect instanceof Rewrite.Scheduled event) {
        Assignment payload =
            new Assignment(
                instance,
                tag,
                order++,
                event.cell(),
                Origin.REACTION,
                requireNonNull(event.value()));
        payload.cause = step;
        step.scheduled.add(payload);
        add(instance, event.source(), payload);
      }
    }
    for (Assignment variable : step.variables) {
      CellValue.Form form = variable.value.form();
      if (instance.cells[variable.cell] == variable
          && (form == CellValue.Form.FROZEN || form == CellValue.Form.UNRECORDED)) {
        // The step may have changed the object in place.
        Assignment changed =
            new Assignment(
                instance, tag, order++, variable.cell, Origin.REACTION, CellValue.UNRECORDED);
        changed.cause = step;
        instance.cells[variable.cell] = changed;
        step.set.add(changed);
      }
    }
    if (rewrite.requestedMode() >= 0) {
      instance.request = step;
    }
    return step;
  }
}
