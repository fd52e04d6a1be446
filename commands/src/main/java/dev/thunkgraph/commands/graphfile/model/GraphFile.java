package dev.thunkgraph.commands.graphfile.model;

import dev.thunkgraph.commands.graphfile.GraphFileException;
import dev.thunkgraph.commands.graphfile.syntax.DocumentName;
import dev.thunkgraph.commands.graphfile.syntax.DocumentNode.Text;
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

/**
 * A parsed and validated graph file: it has no unknown keys, and its thunks refer only to each
 * other and form no cycle.
 *
 * @param dependencies every thunk that each one may need
 * @param defaults the targets that the file names as its default, if any
 */
public record GraphFile(
    DocumentName origin,
    Variables variables,
    Map<String, ThunkDefinition> thunks,
    Map<String, List<ThunkReference>> dependencies,
    List<ThunkReference> defaults) {
  /** Change it with any change to what a graph file means. */
  public static final String VERSION = "3";

  public ThunkDefinition get(String name) {
    return Objects.requireNonNull(thunks.get(name), name);
  }

  public List<ThunkReference> dependenciesOf(String name) {
    return Objects.requireNonNull(dependencies.get(name), name);
  }

  public ThunkReference reference(Text name) {
    return ThunkReference.of(name, thunks.keySet(), origin);
  }

  /** The targets that were asked for; if none, the default; if none, all that no other needs. */
  public List<ThunkReference> targets(List<String> asked) {
    if (!asked.isEmpty() || !defaults.isEmpty()) {
      return asked.isEmpty()
          ? defaults
          : asked.stream().map(name -> reference(new Text(name, 0))).toList();
    }
    Set<String> names = new LinkedHashSet<>(thunks.keySet());
    dependencies.values().forEach(needs -> needs.forEach(need -> names.remove(need.thunk())));
    return names.stream().map(name -> new ThunkReference(name, null, 0)).toList();
  }

  /** The targets and all that they depend on, each after its dependencies. */
  public List<ThunkDefinition> inOrder(List<ThunkReference> targets) {
    record Visit(String name, Iterator<ThunkReference> rest) {}
    List<ThunkDefinition> order = new ArrayList<>();
    Set<String> done = new HashSet<>();
    Set<String> path = new LinkedHashSet<>();
    Deque<Visit> visits = new ArrayDeque<>(List.of(new Visit("", targets.iterator())));
    while (visits.size() > 1 || visits.element().rest.hasNext()) {
      Visit visit = visits.element();
      if (!visit.rest.hasNext()) {
        order.add(get(visits.pop().name));
        done.add(visit.name);
        path.remove(visit.name);
        continue;
      }
      ThunkReference next = visit.rest.next();
      if (!done.contains(next.thunk())) {
        if (!path.add(next.thunk())) {
          throw cycle(List.copyOf(path), next);
        }
        visits.push(new Visit(next.thunk(), dependenciesOf(next.thunk()).iterator()));
      }
    }
    return order;
  }

  private GraphFileException cycle(List<String> path, ThunkReference closing) {
    List<String> ring = path.subList(path.indexOf(closing.thunk()), path.size());
    return closing.error(
        "these thunks form a cycle: " + String.join(" -> ", ring) + " -> " + closing.thunk(),
        origin);
  }
}
