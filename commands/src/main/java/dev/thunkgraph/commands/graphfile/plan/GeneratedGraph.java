package dev.thunkgraph.commands.graphfile.plan;

import dev.thunkgraph.commands.Host;
import dev.thunkgraph.commands.Tool;
import dev.thunkgraph.commands.files.RelativePaths;
import dev.thunkgraph.commands.files.TreeBuilder;
import dev.thunkgraph.commands.graphfile.Outcome;
import dev.thunkgraph.commands.graphfile.model.GraphFile;
import dev.thunkgraph.commands.graphfile.model.GraphTexts;
import dev.thunkgraph.commands.graphfile.syntax.DocumentName;
import dev.thunkgraph.graph.Content;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator3;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A graph file that a command with {@code expands} has written, and the operator that runs it. That
 * graph can refer only to the command's inputs, outputs and tools, so all of them are in the
 * operator's key.
 *
 * @param path where the graph is among the command's outputs
 * @param forcedBy the {@link ForcedCommands#token} if the command is forced, as all of its graph
 *     then is
 */
record GeneratedGraph(
    String path, Map<String, Tool> installed, Host host, String project, String forcedBy) {
  static final Operator3<GeneratedGraph, Tree, Tree, Outcome> EXPAND =
      Operator.expanding("expands", GeneratedGraph::expand).version(GraphFile.VERSION).auxiliary();

  static Thunk<Outcome> of(
      Thunk<Tree> inputs,
      Thunk<Tree> outputs,
      String path,
      Map<String, Tool> installed,
      GraphScope scope,
      String forcedBy) {
    return EXPAND.apply(
        Thunk.value(
            new GeneratedGraph(path, installed, scope.host(), scope.text().project(), forcedBy)),
        inputs,
        outputs);
  }

  private static Thunk<Outcome> expand(GeneratedGraph expansion, Tree inputs, Tree outputs) {
    Content content = Content.current();
    DocumentName origin = new DocumentName(expansion.path, true);
    if (!(content.find(outputs, expansion.path).orElse(null) instanceof TreeEntry.File graph)) {
      throw origin.error(1, "'expands' must name a regular file");
    }
    Tree sources = new TreeBuilder(content).put("", inputs).replace("", outputs).toTree();
    GraphTexts text =
        new GraphTexts(graph.blob(), origin, Map.of(), Map.of(), expansion.project)
            .withIncluded(path -> fileAt(path, sources, content), content);
    return GraphPlanner.of(
        new GraphScope(text, sources, expansion.installed, expansion.host),
        new GraphPlanner.Request(List.of(), List.of(), false, expansion.forcedBy, List.of()));
  }

  private static Optional<Blob> fileAt(String path, Tree sources, Content content) {
    return RelativePaths.resolve("", path)
        .flatMap(inside -> content.find(sources, inside))
        .map(entry -> entry instanceof TreeEntry.File file ? file.blob() : null);
  }
}
