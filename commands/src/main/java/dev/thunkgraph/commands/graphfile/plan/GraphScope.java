package dev.thunkgraph.commands.graphfile.plan;

import dev.thunkgraph.commands.Host;
import dev.thunkgraph.commands.Tool;
import dev.thunkgraph.commands.graphfile.model.GraphFile;
import dev.thunkgraph.commands.graphfile.model.GraphTexts;
import dev.thunkgraph.graph.Content;
import dev.thunkgraph.hashing.Tree;
import java.util.Map;

/**
 * A graph file together with all the files and tools that it may refer to, as one value that an
 * operator can take.
 *
 * @param sources the files that its paths are looked up in
 * @param installed its tools that are not among the sources, as they are written
 */
public record GraphScope(GraphTexts text, Tree sources, Map<String, Tool> installed, Host host) {
  public GraphFile graph(Content content) {
    return text.graph(content);
  }
}
