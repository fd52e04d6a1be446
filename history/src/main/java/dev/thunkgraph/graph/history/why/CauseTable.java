package dev.thunkgraph.graph.history.why;

import dev.thunkgraph.graph.history.Changes;
import dev.thunkgraph.graph.history.Explanation;
import dev.thunkgraph.graph.history.RunDetails;
import dev.thunkgraph.graph.history.index.IntTable;
import dev.thunkgraph.graph.history.index.RunGraph;
import dev.thunkgraph.store.Store;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * The causes of each computation that ran. It hears from a {@link CauseFinder} where each change
 * begins and which dependencies had changed, and passes the causes up those edges.
 */
public final class CauseTable {
  /** How many places are described, where {@code thunk why} stops far sooner. */
  static final int MOST_DESCRIBED = 50_000;

  private static final int MOST_EACH = 8;

  /** A program that forces like roots again and again needs a comparison for each. */
  private static final int MOST_COMPARISONS = 20;

  private final List<Tally> tallies = new ArrayList<>();
  private final Map<List<Object>, Integer> numbers = new HashMap<>();

  /** The sets of causes that computations have. The first is empty. */
  private final List<List<Integer>> sets = new ArrayList<>(List.of(List.of()));

  private final Map<List<Integer>, Integer> setNumbers = new HashMap<>(Map.of(List.of(), 0));
  private final IntTable setOfId = new IntTable(1);
  private final BitSet examinedIds = new BitSet();
  private @Nullable Comparison comparison;
  private int unexplained;
  private boolean isPartial;

  private static final class Tally {
    final Explanation.Reason reason;
    final Changes changes;
    final OptionalLong since;
    int ran;
    long nanos;

    Tally(Explanation.Reason reason, Changes changes, OptionalLong since) {
      this.reason = reason;
      this.changes = changes;
      this.since = since;
    }
  }

  /** Explains all that ran in a graph, which it may open further. */
  public CauseTable(Store store, RunGraph graph) {
    BitSet ran = new BitSet();
    graph.counted().stream().filter(graph::hasRun).forEach(ran::set);
    BitSet left = (BitSet) ran.clone();
    for (int i = 0; i < MOST_COMPARISONS && !left.isEmpty(); i++) {
      int before = left.cardinality();
      isPartial |=
          new Explainer(store, graph, (BitSet) left.clone(), null, this)
              .explain(OptionalLong.empty())
              .partial();
      endComparison();
      ran.stream().filter(node -> examinedIds.get(graph.id(node))).forEach(left::clear);
      if (left.cardinality() == before) {
        break;
      }
    }
    for (int node = ran.nextSetBit(0); node >= 0; node = ran.nextSetBit(node + 1)) {
      List<Integer> causes = of(graph.id(node));
      unexplained += causes.isEmpty() ? 1 : 0;
      for (int cause : causes) {
        tallies.get(cause).ran++;
        tallies.get(cause).nanos += graph.ownRun.totalNanos(graph.id(node));
      }
    }
  }

  /** The causes of a computation of the graph's own run, as indexes into {@link #toList}. */
  public List<Integer> of(int id) {
    return sets.get(setOfId.get(id, 0));
  }

  public List<RunDetails.Cause> toList() {
    return tallies.stream()
        .map(
            it ->
                new RunDetails.Cause(
                    it.reason, it.changes, it.since, it.ran, Duration.ofNanos(it.nanos)))
        .toList();
  }

  public int unexplained() {
    return unexplained;
  }

  public boolean isPartial() {
    return isPartial;
  }

  /** A change begins at this node. */
  @SuppressWarnings("ReferenceEquality")
  void noted(
      RunGraph graph, int node, Explanation.Reason reason, Changes changes, OptionalLong since) {
    Comparison current = comparisonOf(graph);
    // An edited operator gives the same object for each of its thunks, which may be millions.
    if (current.latestReason != reason || current.latestChanges != changes) {
      int cause =
          numbers.computeIfAbsent(
              List.of(reason, CauseFinder.groupingKey(changes)),
              first -> {
                tallies.add(
                    new Tally(
                        reason,
                        changes,
                        reason == Explanation.Reason.NEW ? OptionalLong.empty() : since));
                return tallies.size() - 1;
              });
      current.latestReason = reason;
      current.latestChanges = changes;
      current.latestSet = numberOf(List.of(cause));
    }
    current.nodes.set(node, Comparison.SET, current.latestSet);
  }

  /** This node has been examined, and also has the causes of {@code needs}. */
  void examined(RunGraph graph, int node, List<Integer> needs) {
    Comparison current = comparisonOf(graph);
    current.examined.set(node);
    for (int need : needs) {
      int edge = current.edges.add();
      current.edges.set(edge, 0, node);
      current.edges.set(edge, 1, current.nodes.get(need, Comparison.LAST_EDGE));
      current.nodes.set(need, Comparison.LAST_EDGE, edge);
    }
  }

  private Comparison comparisonOf(RunGraph graph) {
    if (comparison == null || !comparison.graph.equals(graph)) {
      endComparison();
      comparison = new Comparison(graph);
    }
    return comparison;
  }

  private void endComparison() {
    Comparison ended = comparison;
    comparison = null;
    if (ended == null) {
      return;
    }
    // Needs mostly come after their dependants, so from the end each set is passed on about once.
    Deque<Integer> pending = new ArrayDeque<>();
    for (int start = ended.examined.length() - 1;
        start > 0;
        start = ended.examined.previousSetBit(start - 1)) {
      for (Integer node = start; node != null; node = pending.poll()) {
        int set = ended.nodes.get(node, Comparison.SET);
        for (int edge = ended.nodes.get(node, Comparison.LAST_EDGE);
            edge != 0;
            edge = ended.edges.get(edge, 1)) {
          int dependant = ended.edges.get(edge, 0);
          int before = ended.nodes.get(dependant, Comparison.SET);
          int after = union(before, set);
          ended.nodes.set(dependant, Comparison.SET, after);
          if (after != before && dependant >= start) {
            pending.add(dependant);
          }
        }
      }
    }
    RunGraph graph = ended.graph;
    for (int node = ended.examined.nextSetBit(0);
        node >= 0;
        node = ended.examined.nextSetBit(node + 1)) {
      if (!graph.isFromEarlierRun(node) && !examinedIds.get(graph.id(node))) {
        examinedIds.set(graph.id(node));
        setOfId.set(graph.id(node), 0, ended.nodes.get(node, Comparison.SET));
      }
    }
  }

  private int union(int one, int other) {
    if (one == other || one == 0 || other == 0) {
      return Math.max(one, other);
    }
    List<Integer> both = new ArrayList<>(sets.get(one));
    for (int cause : sets.get(other)) {
      if (both.size() < MOST_EACH && !both.contains(cause)) {
        both.add(cause);
      }
    }
    return numberOf(both);
  }

  private int numberOf(List<Integer> set) {
    return setNumbers.computeIfAbsent(
        List.copyOf(set),
        first -> {
          sets.add(first);
          return sets.size() - 1;
        });
  }

  /** What has been heard about one graph. An edge leads from a need to a dependant. */
  private static final class Comparison {
    static final int SET = 0;
    static final int LAST_EDGE = 1;

    final RunGraph graph;
    final IntTable nodes = new IntTable(2);
    final IntTable edges = new IntTable(2);
    final BitSet examined = new BitSet();
    Explanation.@Nullable Reason latestReason;
    @Nullable Changes latestChanges;
    int latestSet;

    Comparison(RunGraph graph) {
      this.graph = graph;
    }
  }
}
