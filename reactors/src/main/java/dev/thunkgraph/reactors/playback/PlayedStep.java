package dev.thunkgraph.reactors.playback;

import dev.thunkgraph.graph.Rewrite;
import dev.thunkgraph.graph.Rewrite.Reacted.Ending;
import dev.thunkgraph.graph.steps.ReactorShape;
import dev.thunkgraph.reactors.Lifecycle;
import dev.thunkgraph.reactors.Reading;
import dev.thunkgraph.reactors.RecordedStep;
import dev.thunkgraph.reactors.Tag;
import dev.thunkgraph.reactors.model.SignalBits;
import dev.thunkgraph.reactors.time.Ticks;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A step, with the assignments that it saw and made. */
final class PlayedStep extends Played {
  final Rewrite.Reacted rewrite;

  /** The last assignment to each variable that it got and that had one. */
  final List<Assignment> variables = new ArrayList<>(2);

  final List<Assignment> set = new ArrayList<>(2);
  final List<Assignment> scheduled = new ArrayList<>(0);
  final @Nullable PlayedSwitch mode;
  private final List<Assignment> present;
  private final int presentBefore;

  PlayedStep(PlayedInstance instance, Tag tag, int order, Rewrite.Reacted rewrite) {
    super(instance, tag, order);
    this.rewrite = rewrite;
    this.mode = instance.mode;
    this.present = instance.presentAt(tag);
    this.presentBefore = present.size();
  }

  ReactorShape.ReactionShape reaction() {
    return instance.shape.reactions().get(rewrite.reaction());
  }

  /**
   * The last value of each trigger and source that was present. With {@code withOwn}, also of each
   * port that its reactor had set, and of each of its actions, since a body may ask for its
   * effects.
   */
  Collection<Assignment> inputs(boolean withOwn) {
    Map<String, Assignment> inputs = new LinkedHashMap<>();
    for (Assignment each : present.subList(0, presentBefore)) {
      if (reaction().reads().contains(each.declarationIn(instance)) || (withOwn && isOwn(each))) {
        inputs.put(each.nameIn(instance), each);
      }
    }
    return inputs.values();
  }

  private boolean isOwn(Assignment each) {
    return (each.instance == instance && each.isAction())
        || (each.cause instanceof PlayedStep writer && writer.instance == instance);
  }

  RecordedStep toLine(long originMicros) {
    List<String> on = new ArrayList<>();
    for (Lifecycle signal : Lifecycle.values()) {
      String name = signal.name().toLowerCase(Locale.ROOT);
      if ((rewrite.signals() & SignalBits.of(signal)) != 0 && reaction().reads().contains(name)) {
        on.add(name);
      }
    }
    inputs(false).forEach(input -> on.add(input.nameIn(instance)));
    Map<String, Reading> last = new LinkedHashMap<>();
    set.forEach(each -> last.put(each.nameIn(instance), each.toReading(each.nameIn(instance))));
    return new RecordedStep(
        tag,
        instance.path(),
        instance.id,
        reaction().isMutation() ? RecordedStep.Kind.MUTATION : RecordedStep.Kind.REACTION,
        reaction().name() + (rewrite.isLate() ? " (late)" : ""),
        Optional.empty(),
        List.copyOf(on),
        List.copyOf(last.values()),
        notes(),
        rewrite.ending() == Ending.REUSED,
        Optional.ofNullable(rewrite.timing())
            .map(
                it ->
                    new RecordedStep.Timing(
                        Duration.ofNanos(1000 * (originMicros + it.startMicros())),
                        Duration.ofNanos(it.nanos()),
                        it.thread())));
  }

  private List<String> notes() {
    List<String> notes = new ArrayList<>();
    Iterator<Assignment> payloads = scheduled.iterator();
    for (Rewrite effect : rewrite.effects()) {
      if (effect instanceof Rewrite.Scheduled event) {
        Reading payload = payloads.next().toReading(instance.shape.nameOf(event.cell()));
        String what =
            payload.value() == null || payload.value().equals(true)
                ? payload.name()
                : payload.toString();
        notes.add(
            event.delay() == Ticks.NEVER
                ? "stops " + payload.name()
                : "schedules " + what + " in " + Ticks.format(event.delay()));
      } else if (effect instanceof Rewrite.Mutated mutated) {
        mutated.edits().forEach(edit -> notes.add(edit.toString()));
      }
    }
    if (rewrite.requestedMode() >= 0) {
      notes.add("asks for mode " + instance.shape.modes().get(rewrite.requestedMode()));
    }
    if (rewrite.requestsStop()) {
      notes.add("asks to stop");
    }
    if (rewrite.ending() == Ending.REFUSED || rewrite.ending() == Ending.THREW) {
      notes.add(rewrite.ending() == Ending.REFUSED ? "is refused" : "throws");
    }
    return List.copyOf(notes);
  }
}
