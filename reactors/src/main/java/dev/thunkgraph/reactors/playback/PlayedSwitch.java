package dev.thunkgraph.reactors.playback;

import dev.thunkgraph.graph.Rewrite;
import dev.thunkgraph.reactors.RecordedStep;
import dev.thunkgraph.reactors.Tag;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A change of mode, or the mode in which an instance starts its life or a segment. */
final class PlayedSwitch extends Played {
  final Rewrite.Switched rewrite;

  /** The step that asked for it, if one did. */
  final @Nullable PlayedStep request;

  /** Whether the instance was in that mode before the segment. */
  final boolean isEarlier;

  PlayedSwitch(
      PlayedInstance instance, Tag tag, int order, Rewrite.Switched rewrite, boolean isEarlier) {
    super(instance, tag, order);
    this.rewrite = rewrite;
    this.isEarlier = isEarlier;
    this.request = instance.request;
  }

  String name() {
    return instance.shape.modes().get(rewrite.mode());
  }

  RecordedStep toLine() {
    if (rewrite.isRestated()) {
      return line(
          RecordedStep.Kind.START,
          (isEarlier ? "before the record, mode " : "initial mode ") + name(),
          List.of());
    }
    return line(
        RecordedStep.Kind.MODE_CHANGE,
        "enters mode " + name() + (rewrite.byReset() ? " by reset" : " by history"),
        Optional.of(name()),
        List.of());
  }
}
