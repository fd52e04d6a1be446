package dev.thunkgraph.cli.inspect;

import dev.thunkgraph.cli.page.HtmlPage;
import dev.thunkgraph.cli.shared.JsonOutput;
import dev.thunkgraph.cli.shared.Text;
import dev.thunkgraph.graph.history.ComputationSummary;
import dev.thunkgraph.graph.history.ComputationSummary.Status;
import dev.thunkgraph.graph.history.GraphView;
import dev.thunkgraph.graph.history.RecordedRewrite;
import java.io.IOException;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Prints a run's graph as an interactive {@link HtmlPage}, with the data to replay the run. */
final class GraphPage {
  private static final int RESULT_WIDTH = 600;

  private GraphPage() {}

  static void print(GraphView graph, PrintStream out) throws IOException {
    HtmlPage.print("graph", data(graph), out);
  }

  private static Object data(GraphView graph) {
    Map<Long, ComputationSummary> byId = new HashMap<>();
    for (GraphView.Node node : graph.nodes()) {
      node.computation()
          .filter(only -> only.address().run() == graph.run().number())
          .ifPresent(only -> byId.put(only.address().id(), only));
    }
    Map<Status, String> colours = new EnumMap<>(Status.class);
    Arrays.stream(Status.values())
        .forEach(status -> colours.put(status, GraphDiagrams.colour(status)));
    Map<String, @Nullable Object> data = GraphJson.of(graph);
    data.put("nodes", graph.nodes().stream().map(node -> data(node, byId)).toList());
    data.put("moments", graph.moments());
    data.put("colours", colours);
    return data;
  }

  private static Object data(GraphView.Node node, Map<Long, ComputationSummary> byId) {
    List<Object> replay = new ArrayList<>();
    for (GraphView.Moment moment : node.replay()) {
      Optional<RecordedRewrite> rewrite = moment.rewrite();
      replay.add(
          JsonOutput.object(
              "at",
              moment.number(),
              "ended",
              moment.ended(),
              "verb",
              rewrite.map(RewriteText::verb),
              "rest",
              rewrite.map(each -> rest(each, byId))));
    }
    Optional<ComputationSummary> only = node.computation();
    return JsonOutput.object(
        "name",
        Text.clean(node.name()),
        "status",
        node.status(),
        "state",
        GraphText.state(node),
        "size",
        node.size(),
        "counts",
        node.counts(),
        "focused",
        node.focused(),
        "auxiliary",
        only.filter(ComputationSummary::auxiliary).isPresent() && node.status() != Status.FAILED,
        "id",
        only.map(ComputationSummary::address),
        "operator",
        only.map(ComputationSummary::operator),
        "hash",
        only.flatMap(ComputationSummary::key),
        "result",
        only.flatMap(ComputationSummary::result).map(value -> value.toString(RESULT_WIDTH)),
        "error",
        only.flatMap(ComputationSummary::error),
        "replay",
        replay);
  }

  private static String rest(RecordedRewrite rewrite, Map<Long, ComputationSummary> byId) {
    if (rewrite instanceof RecordedRewrite.Read read) {
      int more = read.count() - read.answers().size();
      return read.answers().stream().map(RewriteText::answer).collect(Collectors.joining("\n"))
          + (more > 0 ? "\nand " + more + " more" : "");
    }
    return RewriteText.rest(rewrite, byId);
  }
}
