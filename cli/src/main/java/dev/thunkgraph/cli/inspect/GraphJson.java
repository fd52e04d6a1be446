package dev.thunkgraph.cli.inspect;

import dev.thunkgraph.cli.shared.JsonOutput;
import dev.thunkgraph.graph.history.GraphView;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Converts a run's graph to JSON, for {@code thunk graph --json}. */
final class GraphJson {
  private GraphJson() {}

  static Map<String, @Nullable Object> of(GraphView graph) {
    List<Object> edges = new ArrayList<>();
    for (GraphView.Edge edge : graph.edges()) {
      edges.add(
          JsonOutput.object(
              "from", edge.from(), "to", edge.to(), "link", edge.link(), "count", edge.count()));
    }
    return JsonOutput.object(
        "run",
        HistoryJson.of(graph.run()),
        "computations",
        graph.computations(),
        "folded",
        graph.folded(),
        "abridged",
        graph.abridged(),
        "partial",
        graph.partial(),
        "nodes",
        graph.nodes().stream().map(GraphJson::of).toList(),
        "edges",
        edges,
        "wires",
        graph.wires().stream()
            .map(
                wire ->
                    JsonOutput.object(
                        "owner",
                        wire.owner(),
                        "from",
                        wire.from(),
                        "to",
                        wire.to(),
                        "text",
                        wire.text(),
                        "count",
                        wire.count()))
            .toList());
  }

  private static Object of(GraphView.Node node) {
    Map<String, @Nullable Object> object = new LinkedHashMap<>();
    node.computation().ifPresent(only -> object.putAll(HistoryJson.of(only)));
    object.putAll(
        JsonOutput.object(
            "name",
            node.name(),
            "status",
            node.status(),
            "counts",
            node.counts(),
            "seconds",
            node.time()));
    return object;
  }
}
