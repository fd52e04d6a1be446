package dev.thunkgraph.commands.graphfile;

import dev.thunkgraph.commands.Host;
import dev.thunkgraph.commands.Tool;
import dev.thunkgraph.graph.Content;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Tree;
import java.util.Map;

/**
 * A graph file with all that it may name, as one value.
 *
 * @param sources the files that its paths are looked up in
 * @param installed its tools that are not among the sources, as they are written
 * @param project the folder of the user's graph file
 */
record Scope(
    Blob text,
    Origin origin,
    Tree sources,
    Map<String, Tool> installed,
    Host host,
    String project) {

  GraphFile graph(Content content) {
    return GraphFile.read(text, origin, content);
  }
}
