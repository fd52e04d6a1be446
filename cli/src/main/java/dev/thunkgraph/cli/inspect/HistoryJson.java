package dev.thunkgraph.cli.inspect;

import dev.thunkgraph.cli.shared.JsonOutput;
import dev.thunkgraph.cli.shared.Text;
import dev.thunkgraph.graph.history.Changes;
import dev.thunkgraph.graph.history.Changes.Change;
import dev.thunkgraph.graph.history.ComputationSummary;
import dev.thunkgraph.graph.history.RecordedRewrite;
import dev.thunkgraph.graph.history.RecordedValue;
import dev.thunkgraph.graph.history.RunSummary;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Converts runs, computations, changes and recorded values to the maps and lists that {@link
 * JsonOutput} prints.
 */
final class HistoryJson {
  private HistoryJson() {}

  static Map<String, @Nullable Object> of(RunSummary run) {
    RunSummary.Counts counts = run.counts();
    return JsonOutput.object(
        "run",
        run.number(),
        "title",
        run.title(),
        "started",
        run.started(),
        "seconds",
        run.elapsed(),
        "state",
        Text.word(run.state()),
        "executed",
        counts.executed(),
        "cached",
        counts.cached(),
        "linked",
        counts.linked(),
        "cancelled",
        counts.cancelled(),
        "failed",
        counts.failed());
  }

  static Map<String, @Nullable Object> of(ComputationSummary computation) {
    Map<String, @Nullable Object> object =
        JsonOutput.object(
            "id",
            computation.address(),
            "name",
            computation.name(),
            "operator",
            computation.operator(),
            "hash",
            computation.key(),
            "status",
            computation.status(),
            "seconds",
            computation.time(),
            "result",
            computation.result().map(HistoryJson::of),
            "error",
            computation.error());
    if (!computation.aliases().isEmpty()) {
      object.put("aliases", computation.aliases());
    }
    if (!computation.mutations().isEmpty()) {
      object.put("mutations", computation.mutations());
    }
    return object;
  }

  static Map<String, @Nullable Object> of(Changes changes) {
    List<Object> list = new ArrayList<>();
    for (Change change : changes.list()) {
      list.add(
          JsonOutput.object(
              "kind",
              Text.word(change.kind()),
              "where",
              change.where(),
              "path",
              change.path(),
              "before",
              change.before(),
              "after",
              change.after()));
    }
    return JsonOutput.object("list", list, "complete", changes.complete());
  }

  static Object of(RecordedRewrite.Answer answer) {
    return JsonOutput.object(
        "query", answer.query(), "path", answer.path(), "value", of(answer.value()));
  }

  static @Nullable Object of(RecordedValue value) {
    return value instanceof RecordedValue.Large large
        ? JsonOutput.object("value", large.hash(), "size", large.size())
        : JsonOutput.ofView(((RecordedValue.Small) value).value().view());
  }
}
