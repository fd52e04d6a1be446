package dev.thunkgraph.cli;

import static java.util.Objects.requireNonNull;

import dev.thunkgraph.graph.history.Changes;
import dev.thunkgraph.graph.history.Changes.Change;
import dev.thunkgraph.graph.history.ComputationSummary;
import dev.thunkgraph.graph.history.RecordedRewrite;
import dev.thunkgraph.graph.history.RecordedValue;
import dev.thunkgraph.graph.history.RunSummary;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.Value;
import java.lang.reflect.Array;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What the inspecting commands share of their JSON, as maps and lists for {@link Json}. */
final class HistoryJson {
  private HistoryJson() {}

  /** An object of names and values in turn. An empty optional is null, and a time is in seconds. */
  static Map<String, @Nullable Object> object(@Nullable Object... namesAndValues) {
    Map<String, @Nullable Object> object = new LinkedHashMap<>();
    for (int i = 0; i < namesAndValues.length; i += 2) {
      Object value = namesAndValues[i + 1];
      if (value instanceof Optional<?> optional) {
        value = optional.orElse(null);
      }
      if (value instanceof Duration time) {
        value = (double) time.toNanos() / 1e9;
      }
      object.put(String.valueOf(namesAndValues[i]), value);
    }
    return object;
  }

  static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }

  static Map<String, @Nullable Object> of(RunSummary run) {
    RunSummary.Counts counts = run.counts();
    return object(
        "run",
        run.number(),
        "title",
        run.title(),
        "started",
        run.started(),
        "seconds",
        run.elapsed(),
        "state",
        word(run.state()),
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
        object(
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
    if (!computation.mutations().isEmpty()) {
      object.put("mutations", computation.mutations());
    }
    return object;
  }

  static Map<String, @Nullable Object> of(Changes changes) {
    List<Object> list = new ArrayList<>();
    for (Change change : changes.list()) {
      list.add(
          object(
              "kind",
              word(change.kind()),
              "where",
              change.where(),
              "path",
              change.path(),
              "before",
              change.before(),
              "after",
              change.after()));
    }
    return object("list", list, "complete", changes.complete());
  }

  static Object of(RecordedRewrite.Answer answer) {
    return object("query", answer.query(), "path", answer.path(), "value", of(answer.value()));
  }

  static Object of(RecordedValue value) {
    return value instanceof RecordedValue.Large large
        ? object("value", large.hash(), "size", large.size())
        : requireNonNull(ofView(((RecordedValue.Small) value).value().view()));
  }

  static @Nullable Object ofView(@Nullable Object view) {
    if (view instanceof Value.RecordView record && record.asHash().isPresent()) {
      return record.asHash().get();
    } else if (view instanceof Value.RecordView record) {
      return object("record", record.className(), "fields", ofView(record.fields()));
    } else if (view instanceof Value.EnumView constant) {
      return object("enum", constant.className(), "name", constant.name());
    } else if (view instanceof Blob blob) {
      return object("blob", blob.hash(), "size", blob.size());
    } else if (view instanceof Tree tree) {
      return object("tree", tree.hash());
    } else if (view instanceof byte[] bytes) {
      return object("bytes", HexFormat.of().formatHex(bytes));
    } else if (view instanceof Optional<?> optional) {
      return object("optional", ofView(optional.orElse(null)));
    } else if (view instanceof Map<?, ?> map) {
      return ofMap(map);
    } else if (view instanceof Collection<?> items) {
      return items.stream().map(HistoryJson::ofView).toList();
    } else if (view != null && view.getClass().isArray()) {
      return IntStream.range(0, Array.getLength(view))
          .mapToObj(i -> ofView(Array.get(view, i)))
          .toList();
    }
    return view;
  }

  private static Object ofMap(Map<?, ?> map) {
    if (map.keySet().stream().allMatch(String.class::isInstance)) {
      Map<Object, @Nullable Object> object = new LinkedHashMap<>();
      map.forEach((key, value) -> object.put(key, ofView(value)));
      return object;
    }
    return map.entrySet().stream()
        .map(entry -> object("key", ofView(entry.getKey()), "value", ofView(entry.getValue())))
        .toList();
  }
}
