package dev.thunkgraph.reactors.playback;

import dev.thunkgraph.reactors.Reading;
import dev.thunkgraph.reactors.RecordedStep;
import dev.thunkgraph.reactors.Tag;
import java.util.List;
import java.util.Optional;

/** Something that has happened in a segment, with links to what caused it there. */
abstract sealed class Played permits Assignment, PlayedStep, PlayedSwitch {
  final PlayedInstance instance;
  final Tag tag;

  /** Its place in its segment. A cause has a lower one than its effect. */
  final int order;

  Played(PlayedInstance instance, Tag tag, int order) {
    this.instance = instance;
    this.tag = tag;
    this.order = order;
  }

  final RecordedStep line(RecordedStep.Kind kind, String name, List<Reading> set) {
    return line(kind, name, Optional.empty(), set);
  }

  final RecordedStep line(
      RecordedStep.Kind kind, String name, Optional<String> mode, List<Reading> set) {
    return new RecordedStep(
        tag,
        instance.path(),
        instance.id,
        kind,
        name,
        mode,
        List.of(),
        set,
        List.of(),
        false,
        Optional.empty());
  }
}
