package dev.thunkgraph.graph.history.references;

import dev.thunkgraph.graph.history.HistoryException;
import dev.thunkgraph.graph.history.index.RunGraph;
import dev.thunkgraph.graph.history.index.RunIndex;
import dev.thunkgraph.graph.history.index.ThunkStep;
import dev.thunkgraph.graph.history.record.RunRecord;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * Finds the nodes of a {@link RunGraph} that have a given name, and suggests similar names if none
 * does.
 */
final class NameLookup {
  private static final int SUGGESTIONS = 8;

  /** How many chunks are looked through for a label that is like the one asked for. */
  private static final int CHUNKS_SEARCHED = 64;

  private NameLookup() {}

  /**
   * The nodes with this label; else those whose thunk prints as this name, or whose operator has
   * it.
   */
  static BitSet find(RunGraph graph, String name) {
    BitSet found = new BitSet();
    for (RunIndex run : graph.runs()) {
      for (int id : run.labelled(name)) {
        found.set(graph.nodeOf(run, id));
      }
    }
    found.clear(0);
    if (found.isEmpty()) {
      NameMatcher sought = new NameMatcher(name);
      for (int node = 1; node <= graph.size(); node++) {
        ThunkStep step = graph.principal(node);
        if (step != null
            && sought.mayBeOf(step.operator())
            && (name.equals(step.operator().name())
                || (!step.hasLabel() && sought.isOf(step.operator(), step.event())))) {
          found.set(node);
        }
      }
    }
    return found;
  }

  static HistoryException unknown(RunGraph graph, String name) {
    List<RunRecord> records = graph.runs().stream().map(run -> run.record).toList();
    return unknown(records, name, "run " + graph.ownRun.record.number);
  }

  /** The error for a name that is not found, with the labels and operators most like it. */
  static HistoryException unknown(List<RunRecord> records, String name, String where) {
    Set<String> names = new HashSet<>();
    for (RunRecord record : records) {
      record.forEachLabel(Math.max(1, CHUNKS_SEARCHED / records.size()), names::add);
      record.operators().stream()
          .filter(operator -> !operator.auxiliary())
          .forEach(operator -> names.add(operator.name()));
    }
    names.remove(name);
    String message = "nothing is named '" + name + "' in " + where;
    Map<String, Double> likeness = new HashMap<>();
    Set<String> wanted = pairsOf(name);
    for (String other : names) {
      Set<String> pairs = pairsOf(other);
      double shared = (double) pairs.stream().filter(wanted::contains).count();
      likeness.put(other, shared / (pairs.size() + wanted.size()));
    }
    List<String> nearest =
        names.stream()
            .sorted(
                Comparator.comparing((String other) -> -likeness.getOrDefault(other, 0.0))
                    .thenComparing(Comparator.naturalOrder()))
            .limit(SUGGESTIONS)
            .toList();
    return nearest.isEmpty()
        ? new HistoryException(message)
        : new HistoryException(message + "; the nearest names are:", nearest);
  }

  private static Set<String> pairsOf(String name) {
    String padded = "^" + name.toLowerCase(Locale.ROOT) + "$";
    Set<String> pairs = new HashSet<>();
    for (int i = 0; i + 2 <= padded.length(); i++) {
      pairs.add(padded.substring(i, i + 2));
    }
    return pairs;
  }
}
