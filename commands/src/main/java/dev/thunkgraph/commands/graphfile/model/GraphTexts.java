package dev.thunkgraph.commands.graphfile.model;

import dev.thunkgraph.commands.graphfile.syntax.DocumentMap;
import dev.thunkgraph.commands.graphfile.syntax.DocumentName;
import dev.thunkgraph.graph.Content;
import dev.thunkgraph.hashing.Blob;
import java.lang.ref.SoftReference;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/**
 * All the text that says what a graph is, as one value.
 *
 * @param included the files that it includes, by their paths from its folder
 * @param vars the values that the command line gives variables
 * @param project the folder of the user's graph file
 */
public record GraphTexts(
    Blob text,
    DocumentName origin,
    Map<String, Blob> included,
    Map<String, List<String>> vars,
    String project) {
  private static final int MAX_RECENT = 16;

  /** A file is read to find its sources, again to plan, and again for each late foreach. */
  private static final Map<GraphTexts, SoftReference<GraphFile>> RECENT = new ConcurrentHashMap<>();

  /** With all the files that it includes, which {@code files} finds by their paths. */
  public GraphTexts withIncluded(Function<String, Optional<Blob>> files, Content content) {
    Map<String, Blob> found = new HashMap<>();
    GraphFile graph =
        read(
            path -> {
              Optional<Blob> file = files.apply(path);
              file.ifPresent(blob -> found.put(path, blob));
              return file;
            },
            content);
    GraphTexts whole = new GraphTexts(text, origin, Map.copyOf(found), vars, project);
    whole.remember(graph);
    return whole;
  }

  public GraphFile graph(Content content) {
    SoftReference<GraphFile> recent = RECENT.get(this);
    GraphFile graph = recent == null ? null : recent.get();
    if (graph == null) {
      graph = read(path -> Optional.ofNullable(included.get(path)), content);
      remember(graph);
    }
    return graph;
  }

  private GraphFile read(Function<String, Optional<Blob>> files, Content content) {
    Includes includes = new Includes(this, path -> files.apply(path).map(content::read));
    DocumentMap file = includes.merge(content.read(text));
    return GraphReader.read(file, vars, includes.origin());
  }

  private void remember(GraphFile graph) {
    if (RECENT.size() >= MAX_RECENT) {
      RECENT.clear();
    }
    RECENT.put(this, new SoftReference<>(graph));
  }
}
