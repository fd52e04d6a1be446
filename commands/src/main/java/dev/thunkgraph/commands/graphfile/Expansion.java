package dev.thunkgraph.commands.graphfile;

import dev.thunkgraph.commands.Host;
import dev.thunkgraph.commands.Tool;
import dev.thunkgraph.commands.files.Layout;
import dev.thunkgraph.graph.Content;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator3;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import java.util.List;
import java.util.Map;

/**
 * Goes on as the graph that a command has written. That graph's world is what the command was given
 * and what it made, so everything that it can name is in this thunk's key.
 *
 * @param path where the graph is among the command's outputs
 */
record Expansion(String path, Map<String, Tool> installed, Host host, String project) {
  static final Operator3<Expansion, Tree, Tree, Outcome> EXPAND =
      Operator.expanding("expands", Expansion::expand).version(GraphFile.VERSION).auxiliary();

  static Thunk<Outcome> of(
      Thunk<Tree> inputs,
      Thunk<Tree> outputs,
      String path,
      Map<String, Tool> installed,
      Scope scope) {
    return EXPAND.apply(
        Thunk.value(new Expansion(path, installed, scope.host(), scope.project())),
        inputs,
        outputs);
  }

  private static Thunk<Outcome> expand(Expansion expansion, Tree inputs, Tree outputs) {
    Content content = Content.current();
    Origin origin = new Origin(expansion.path, true);
    if (!(content.find(outputs, expansion.path).orElse(null) instanceof TreeEntry.File graph)) {
      throw origin.error(1, "'expands' must name a regular file");
    }
    Tree sources = new Layout(content).put("", inputs).replace("", outputs).toTree();
    Scope scope =
        new Scope(
            graph.blob(), origin, sources, expansion.installed, expansion.host, expansion.project);
    return Plan.of(scope, new Plan.Request(List.of(), List.of()), false);
  }
}
