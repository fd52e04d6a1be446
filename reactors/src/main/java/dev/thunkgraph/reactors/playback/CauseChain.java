package dev.thunkgraph.reactors.playback;

import static java.util.Objects.requireNonNull;

import dev.thunkgraph.graph.Rewrite;
import dev.thunkgraph.graph.history.record.StepSegments;
import dev.thunkgraph.reactors.RecordedStep;
import dev.thunkgraph.reactors.model.SignalBits;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.TreeSet;

/**
 * Follows a value back through the steps, wires and events that it came from, the latest first,
 * into earlier segments.
 */
final class CauseChain {

  private final StepSegments segments;
  private final List<RecordedStep> lines = new ArrayList<>();

  /** What is still to be explained in the segment at hand. */
  private final TreeSet<Played> pending =
      new TreeSet<>(Comparator.comparingInt(played -> played.order));

  /** What has its cause in an earlier one. */
  private List<Played> earlier = new ArrayList<>();

  CauseChain(StepSegments segments) {
    this.segments = segments;
  }

  /** At most {@code limit} lines, for something in the segment of this number. */
  List<RecordedStep> follow(Played start, int number, int limit) {
    pending.add(start);
    for (int at = number; ; at++) {
      long origin = requireNonNull(segments.get(at)).originMicros();
      while (!pending.isEmpty() && lines.size() < limit) {
        explain(requireNonNull(pending.pollLast()), origin);
      }
      if (lines.size() >= limit || earlier.isEmpty()) {
        break;
      }
      StepSegments.Segment before = segments.get(at + 1);
      if (before == null) {
        earlier.forEach(this::endAtTheStart);
        break;
      }
      Playback playback = new Playback(segments, before).playTo(Playback.END, played -> {});
      List<Played> sought = earlier;
      earlier = new ArrayList<>();
      sought.forEach(each -> findIn(playback, each));
    }
    return List.copyOf(lines.subList(0, Math.min(limit, lines.size())));
  }

  private void explain(Played played, long originMicros) {
    if (played instanceof PlayedStep step) {
      lines.add(step.toLine(originMicros));
      pending.addAll(step.inputs(false));
      pending.addAll(step.variables);
      boolean isEntering = (step.rewrite.signals() & SignalBits.STARTUP_OR_RESET) != 0;
      if (isEntering && step.mode != null && !step.mode.rewrite.isRestated()) {
        pending.add(step.mode);
      }
    } else if (played instanceof PlayedSwitch change) {
      if (change.isEarlier) {
        earlier.add(change);
      } else {
        lines.add(change.toLine());
        Optional.ofNullable(change.request).ifPresent(pending::add);
      }
    } else {
      explain((Assignment) played);
    }
  }

  private void explain(Assignment value) {
    if (value.origin == Rewrite.Assigned.Origin.RESTATED) {
      earlier.add(value);
      return;
    }
    if (!(value.cause instanceof PlayedStep)) {
      lines.add(value.toLine());
    }
    if (value.cause != null) {
      pending.add(value.cause);
    } else if (value.event != null && !value.isTimer()) {
      earlier.add(value);
    }
  }

  /** Looks for the cause of something at the end of the segment before. */
  private void findIn(Playback playback, Played later) {
    Rewrite.Assigned event = later instanceof Assignment value ? value.event : null;
    PlayedInstance instance =
        playback.instances.get(event != null ? event.from() : later.instance.id);
    if (instance == null) {
      return;
    }
    if (!(later instanceof Assignment value)) {
      Optional.ofNullable(instance.mode).ifPresent(pending::add);
    } else if (event == null) {
      Optional.ofNullable(instance.cells[value.cell]).ifPresent(pending::add);
    } else {
      List<Assignment> events = instance.scheduled.getOrDefault(event.source(), List.of());
      if (value.ageBefore < events.size()) {
        pending.add(events.get(events.size() - 1 - value.ageBefore));
      } else {
        value.ageBefore -= events.size();
        earlier.add(value);
      }
    }
  }

  private void endAtTheStart(Played played) {
    if (played instanceof PlayedSwitch change) {
      lines.add(change.toLine());
    } else if (played instanceof Assignment value && value.event == null) {
      lines.add(value.toLine());
    }
  }
}
