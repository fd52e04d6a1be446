package dev.thunkgraph.commands.graphfile.plan;

import dev.thunkgraph.commands.files.TreeBuilder;
import dev.thunkgraph.commands.graphfile.GraphFileException;
import dev.thunkgraph.commands.graphfile.model.GraphFile;
import dev.thunkgraph.commands.graphfile.model.ThunkDefinition;
import dev.thunkgraph.commands.graphfile.model.ThunkReference;
import dev.thunkgraph.commands.graphfile.syntax.DocumentName;
import dev.thunkgraph.graph.Application;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Detects, before anything runs, two commands that write the same path and are needed by the same
 * thunk. Commands whose outputs are never merged, such as the arms of a race, may share a path.
 */
public final class OutputConflicts {
  private record Writer(ThunkDefinition thunk, String label) {}

  private final DocumentName origin;
  private final Map<String, Writer> first = new HashMap<>();

  /** For each thunk, the paths that some other thunk writes too, with their writers. */
  private final Map<String, Map<String, String>> contested = new HashMap<>();

  OutputConflicts(DocumentName origin) {
    this.origin = origin;
  }

  void declare(ThunkDefinition thunk, String label, List<String> outputs) {
    for (String path : outputs) {
      Writer other = first.putIfAbsent(path, new Writer(thunk, label));
      if (other == null || other.label.equals(label)) {
        continue;
      }
      if (other.thunk.name().equals(thunk.name())) {
        throw sameItemPath(thunk, other.label, label, path);
      }
      contest(other.thunk, other.label, path);
      contest(thunk, label, path);
    }
  }

  private void contest(ThunkDefinition thunk, String label, String path) {
    String earlier =
        contested.computeIfAbsent(thunk.name(), name -> new HashMap<>()).put(path, label);
    if (earlier != null && !earlier.equals(label)) {
      throw sameItemPath(thunk, earlier, label, path);
    }
  }

  private GraphFileException sameItemPath(
      ThunkDefinition thunk, String one, String other, String path) {
    return origin.error(
        thunk.line(),
        "'%s' and '%s' both write '%s': put %s in the output's path"
            .formatted(
                one,
                other,
                path,
                one.contains("=") ? "${item} or each ${item.KEY}" : "${stem} or ${item}"));
  }

  /** Checks the needs of each thunk; {@code order} has each after its dependencies. */
  void check(List<ThunkDefinition> order) {
    for (int i = 0; i < order.size() && !contested.isEmpty(); i++) {
      ThunkDefinition thunk = order.get(i);
      Map<String, String> met = new HashMap<>();
      for (ThunkReference need : thunk.needs()) {
        contested
            .getOrDefault(need.items() == null ? need.thunk() : "", Map.of())
            .forEach(
                (path, label) -> {
                  String other = met.put(path, label);
                  if (other != null && !other.equals(label)) {
                    throw origin.error(
                        need.line(),
                        "'%s' needs '%s' and '%s', which both write '%s'"
                            .formatted(thunk.name(), other, label, path));
                  }
                });
      }
      if (thunk.run() == null) {
        contested.put(thunk.name(), met);
      }
    }
  }

  /**
   * Throws the mistake behind files that met only at run time, such as one in an output folder,
   * unless they met in a graph that a command wrote.
   *
   * @param chain the thunks from the root to the merge that failed
   */
  public static void refuse(
      TreeBuilder.ConflictException conflict, List<Application<?>> chain, GraphFile graph) {
    String label = "";
    for (Application<?> thunk : chain) {
      if (thunk.operator() == GeneratedGraph.EXPAND) {
        return;
      }
      label = thunk.label().orElse(label);
    }
    for (int end = label.length(); end > 0; end--) {
      ThunkDefinition thunk = graph.thunks().get(label.substring(0, end));
      if (thunk != null && (end == label.length() || "[ ".indexOf(label.charAt(end)) >= 0)) {
        throw graph
            .origin()
            .error(
                thunk.line(),
                "among the inputs and needs of '" + label + "', " + conflict.getMessage());
      }
    }
  }
}
