package dev.thunkgraph.commands.graphfile.plan;

import dev.thunkgraph.commands.Host;
import dev.thunkgraph.commands.Tool;
import dev.thunkgraph.commands.files.TreeBuilder;
import dev.thunkgraph.commands.graphfile.Outcome;
import dev.thunkgraph.commands.graphfile.model.GraphFile;
import dev.thunkgraph.commands.graphfile.syntax.DocumentName;
import dev.thunkgraph.graph.Content;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator3;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import java.util.List;
import java.util.Map;

/**
 * A graph file that a command with {@code expands} has written, and the operator that runs it. That
 * graph can refer only to the command's inputs, outputs and tools, so all of them are in the
 * operator's key.
 *
 * @param path where the graph is among the command's outputs
 */
record GeneratedGraph(String path, Map<String, Tool> installed, Host host, String project) {
  static final Operator3<GeneratedGraph, Tree, Tree, Outcome> EXPAND =
      Operator.expanding("expands", GeneratedGraph::expand).version(GraphFile.VERSION).auxiliary();

  static Thunk<Outcome> of(
      Thunk<Tree> inputs,
      Thunk<Tree> outputs,
      String path,
      Map<String, Tool> installed,
      GraphScope scope) {
    return EXPAND.apply(
        Thunk.value(new GeneratedGraph(path, installed, scope.host(), scope.project())),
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
    GraphScope scope =
        new GraphScope(
            graph.blob(), origin, sources, expansion.installed, expansion.host, expansion.project);
    return GraphPlanner.of(scope, new GraphPlanner.Request(List.of(), List.of()), false);
  }
}
