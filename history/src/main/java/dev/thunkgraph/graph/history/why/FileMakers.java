package dev.thunkgraph.graph.history.why;

import com.google.common.collect.Iterables;
import dev.thunkgraph.graph.history.Changes.Change;
import dev.thunkgraph.graph.history.index.RunGraph;
import dev.thunkgraph.graph.history.record.RecordedValues;
import dev.thunkgraph.hashing.view.RecordView;
import dev.thunkgraph.store.Store;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Knows which step of a ninja build has made which file in a run. Such steps pass files and not
 * values, so no edge says that. But the result of a step names the files that it has changed.
 */
final class FileMakers {
  private final Map<String, Integer> makers = new HashMap<>();

  /** Reads the results of the nodes that ran, and that others followed. */
  FileMakers(Store store, RunGraph graph) {
    BitSet followed = new BitSet();
    for (int root : graph.roots) {
      graph
          .ownRun
          .followed(graph.id(root))
          .forEach(id -> followed.set(graph.nodeOf(graph.ownRun, id)));
    }
    followed.clear(0);
    followed.stream()
        .filter(graph::hasRun)
        .forEach(
            node ->
                graph
                    .ownRun
                    .result(graph.id(node))
                    .flatMap(result -> RecordedValues.read(store, result))
                    .ifPresent(result -> addPaths(result.view(), node)));
  }

  private void addPaths(@Nullable Object view, int node) {
    if (view instanceof String path) {
      makers.putIfAbsent(path, node);
    } else if (view instanceof RecordView record) {
      record.fields().values().forEach(field -> addPaths(field, node));
    } else if (view instanceof List<?> items) {
      items.forEach(item -> addPaths(item, node));
    }
  }

  /**
   * The node before {@code reader} that made the file of a change; 0 if there is none. That file is
   * the subject of a question, or the key of a declared input.
   */
  int of(Change change, int reader) {
    String path =
        change.kind() == Change.Kind.READ
            ? change.path().substring(change.path().indexOf(' ') + 1)
            : Iterables.getLast(change.names(), "");
    int maker = makers.getOrDefault(path, 0);
    return maker < reader ? maker : 0;
  }
}
