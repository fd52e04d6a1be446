package dev.thunkgraph.cli.shared;

import dev.thunkgraph.reactors.Reading;
import dev.thunkgraph.reactors.RecordedStep;
import dev.thunkgraph.reactors.Tag;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Converts the recorded steps and values of reactors to JSON. */
public final class StepJson {
  private StepJson() {}

  public static List<Long> of(Tag tag) {
    return List.of(tag.time(), tag.microstep());
  }

  public static Map<String, @Nullable Object> of(RecordedStep step) {
    return JsonOutput.object(
        "tag",
        of(step.tag()),
        "path",
        step.path(),
        "kind",
        Text.word(step.kind()),
        "name",
        step.name(),
        "on",
        step.on(),
        "set",
        of(step.set()),
        "notes",
        step.notes(),
        "reused",
        step.isReused(),
        "seconds",
        step.timing().map(RecordedStep.Timing::time));
  }

  public static List<Object> of(List<Reading> readings) {
    List<Object> objects = new ArrayList<>();
    for (Reading reading : readings) {
      objects.add(
          JsonOutput.object(
              "name",
              reading.name(),
              "status",
              Text.word(reading.status()),
              "value",
              JsonOutput.ofView(reading.value())));
    }
    return objects;
  }
}
