package dev.thunkgraph.graph.history.diff;

import static java.util.Objects.requireNonNull;

import dev.thunkgraph.graph.history.Changes;
import dev.thunkgraph.graph.history.index.RunGraph;
import dev.thunkgraph.graph.history.record.EventType;
import dev.thunkgraph.graph.history.record.RecordedCode;
import dev.thunkgraph.graph.history.record.RecordedValues;
import dev.thunkgraph.graph.history.record.ValueFiles;
import dev.thunkgraph.graph.steps.StepTally;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.hashing.view.RecordView;
import dev.thunkgraph.store.MissingContentException;
import dev.thunkgraph.store.Store;
import java.util.Map;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * Compares what a reactor was given with what its counterpart was: its code, its parameters, and
 * where its execution started and ended.
 */
public final class LiveComparison {
  private static final String ORIGIN = "class" + ValueFiles.SUFFIX;

  /** The part of an identity that stands for all code that has no part of its own. */
  private static final String VERSION = "version";

  private LiveComparison() {}

  public static void describe(
      Store store, NodeMatching matching, int node, ValueDiffer differences) {
    int other = matching.counterpart(node);
    describeCode(matching, node, differences);
    Map<?, ?> parametersBefore = parameters(store, matching.before, other);
    Map<?, ?> parametersAfter = parameters(store, matching.after, node);
    parametersAfter.forEach(
        (name, value) -> {
          if (parametersBefore.containsKey(name)) {
            differences.compareViews("parameter " + name, parametersBefore.get(name), value);
          }
        });
    Map<String, String> before = bounds(matching.before, other);
    bounds(matching.after, node)
        .forEach(
            (name, text) -> {
              if (before.containsKey(name) && !text.equals(before.get(name))) {
                differences.add(
                    ValueDiffer.change(
                        Changes.Change.Kind.VALUE, name, "", before.get(name), text));
              }
            });
  }

  /** False too if either run has not recorded its code. */
  static boolean codeDiffers(NodeMatching matching, int node) {
    RecordedCode was = codeOf(matching.before, matching.counterpart(node));
    RecordedCode is = codeOf(matching.after, node);
    return was != null && is != null && !was.identity().equals(is.identity());
  }

  static void describeCode(NodeMatching matching, int node, ValueDiffer differences) {
    if (codeDiffers(matching, node)) {
      SortedMap<String, Hash> was = partsOf(matching.before, matching.counterpart(node));
      SortedMap<String, Hash> is = partsOf(matching.after, node);
      if (is.entrySet().stream()
          .anyMatch(
              part ->
                  !part.getKey().equals(VERSION)
                      && !part.getValue().equals(was.get(part.getKey())))) {
        was.remove(VERSION);
        is.remove(VERSION);
      }
      differences.compareCode(EventType.LIVE_CLASS + matching.after.operator(node), was, is);
    }
  }

  private static @Nullable RecordedCode codeOf(RunGraph graph, int node) {
    return graph.run(node).classes.get(EventType.LIVE_CLASS + graph.operator(node));
  }

  private static SortedMap<String, Hash> partsOf(RunGraph graph, int node) {
    return graph.run(node).record.at(requireNonNull(codeOf(graph, node)).position()).parts();
  }

  private static Map<String, String> bounds(RunGraph graph, int node) {
    return graph
        .run(node)
        .live
        .tally(graph.id(node))
        .<Map<String, String>>map(StepTally::bounds)
        .orElse(Map.of());
  }

  /** They are known only from a checkpoint that the store still has. */
  private static Map<?, ?> parameters(Store store, RunGraph graph, int node) {
    Object snapshot =
        graph
            .run(node)
            .live
            .lastSnapshot(graph.id(node))
            .flatMap(value -> RecordedValues.read(store, value))
            .map(Value::view)
            .orElse(null);
    try {
      return snapshot instanceof Tree tree
              && ValueFiles.view(store.contents(), ORIGIN, store.contents().list(tree).get(ORIGIN))
                      .orElse(null)
                  instanceof RecordView origin
              && origin.fields().get("parameters") instanceof Map<?, ?> parameters
          ? parameters
          : Map.of();
    } catch (MissingContentException collected) {
      return Map.of();
    }
  }
}
