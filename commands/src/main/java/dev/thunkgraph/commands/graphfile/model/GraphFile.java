package dev.thunkgraph.commands.graphfile.model;

import dev.thunkgraph.commands.graphfile.GraphFileException;
import dev.thunkgraph.commands.graphfile.syntax.DocumentName;
import dev.thunkgraph.commands.graphfile.syntax.DocumentNode.Text;
import dev.thunkgraph.commands.graphfile.syntax.Documents;
import dev.thunkgraph.graph.Content;
import dev.thunkgraph.hashing.Blob;
import java.lang.ref.SoftReference;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A parsed and validated graph file: it has no unknown keys, and its thunks refer only to each
 * other and form no cycle.
 *
 * @param defaults the targets that the file names as its default, if any
 */
public record GraphFile(
    DocumentName origin,
    Variables variables,
    Map<String, ThunkDefinition> thunks,
    List<Text> defaults) {

  /** Change it with any change to what a graph file means. */
  public static final String VERSION = "2";

  private static final int MAX_RECENT = 16;

  /** A file is read to find its sources, again to plan, and again for each late foreach. */
  private static final Map<List<Object>, SoftReference<GraphFile>> RECENT =
      new ConcurrentHashMap<>();

  public static GraphFile read(Blob text, DocumentName origin, Content content) {
    List<Object> key = List.of(text, origin.name(), origin.generated());
    SoftReference<GraphFile> recent = RECENT.get(key);
    GraphFile graph = recent == null ? null : recent.get();
    if (graph == null) {
      graph = GraphReader.read(Documents.read(content.read(text), origin), origin);
      graph.defaults.forEach(graph::get);
      graph.inOrder(List.copyOf(graph.thunks.keySet()));
      if (RECENT.size() >= MAX_RECENT) {
        RECENT.clear();
      }
      RECENT.put(key, new SoftReference<>(graph));
    }
    return graph;
  }

  public ThunkDefinition get(String name) {
    return Objects.requireNonNull(thunks.get(name), name);
  }

  private ThunkDefinition get(Text name) {
    ThunkDefinition definition = thunks.get(name.text());
    if (definition == null) {
      throw origin.error(name.line(), unknown(name.text()));
    }
    return definition;
  }

  private String unknown(String name) {
    return "there is no thunk named '" + name + "'" + DocumentName.suggest(name, thunks.keySet());
  }

  /** The targets that were asked for; if none, the default; if none, all that no other needs. */
  public List<String> targets(List<String> asked) {
    for (String name : asked) {
      if (!thunks.containsKey(name)) {
        throw new GraphFileException(origin.name() + ": " + unknown(name), origin.generated());
      }
    }
    Set<String> targets = new LinkedHashSet<>(asked);
    if (targets.isEmpty()) {
      defaults.forEach(name -> targets.add(name.text()));
    }
    if (targets.isEmpty()) {
      targets.addAll(thunks.keySet());
      for (ThunkDefinition definition : thunks.values()) {
        definition.dependencies().forEach(name -> targets.remove(name.text()));
      }
    }
    return List.copyOf(targets);
  }

  /** The targets and all that they depend on, each after its dependencies. */
  public List<ThunkDefinition> inOrder(List<String> targets) {
    record Visit(ThunkDefinition definition, Iterator<Text> rest) {}
    List<ThunkDefinition> order = new ArrayList<>();
    Set<String> done = new HashSet<>();
    Set<String> path = new LinkedHashSet<>();
    Deque<Visit> visits = new ArrayDeque<>();
    for (String target : targets) {
      if (!done.contains(target)) {
        path.add(target);
        visits.push(new Visit(get(target), get(target).dependencies().iterator()));
      }
      while (!visits.isEmpty()) {
        Visit visit = visits.peek();
        if (!visit.rest.hasNext()) {
          order.add(visits.pop().definition);
          done.add(visit.definition.name());
          path.remove(visit.definition.name());
          continue;
        }
        Text name = visit.rest.next();
        if (!done.contains(name.text())) {
          ThunkDefinition next = get(name);
          if (!path.add(name.text())) {
            throw cycle(List.copyOf(path), name);
          }
          visits.push(new Visit(next, next.dependencies().iterator()));
        }
      }
    }
    return order;
  }

  private GraphFileException cycle(List<String> path, Text closing) {
    List<String> ring = path.subList(path.indexOf(closing.text()), path.size());
    return origin.error(
        closing.line(),
        "these thunks form a cycle: " + String.join(" -> ", ring) + " -> " + closing.text());
  }
}
