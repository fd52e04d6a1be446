package dev.thunkgraph.graph.history.diff;

import dev.thunkgraph.graph.history.index.LongIndex;
import dev.thunkgraph.graph.history.index.RunGraph;
import dev.thunkgraph.graph.history.index.RunIndex;
import dev.thunkgraph.graph.history.record.RecordedCode;
import dev.thunkgraph.hashing.Hash;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Pairs each node of a graph with its <i>counterpart</i> in an earlier graph. That is the same
 * thunk if there is one; else the node with the same label, or the same asking operator and key;
 * else the node of the same operator at the same place among its dependant's dependencies.
 */
public final class NodeMatching {

  public final RunGraph before;
  public final RunGraph after;

  private final int[] counterparts;
  private final BitSet taken = new BitSet();
  private boolean sharesAThunk;

  /** With {@code pairRoots}, the first roots are counterparts, whatever they are. */
  public static NodeMatching of(RunGraph before, RunGraph after, boolean pairRoots) {
    GraphAlignment.openWhatDiffers(before, after);
    NodeMatching matching = new NodeMatching(before, after, pairRoots);
    if ((before.isOpen() && after.isOpen()) || !matching.needsClosedParts()) {
      return matching;
    }
    before.openAll();
    after.openAll();
    return new NodeMatching(before, after, pairRoots);
  }

  private NodeMatching(RunGraph before, RunGraph after, boolean pairRoots) {
    this.before = before;
    this.after = after;
    counterparts = new int[after.size() + 1];
    if (pairRoots) {
      pair(after.roots[0], before.roots[0]);
    }
    pairReactors();
    pairByKey();
    pairByName();
    // A single root is paired with the last of the earlier roots that are like it.
    int[] roots = before.roots;
    pairLeftovers(
        after.roots.length == 1
            ? IntStream.range(0, roots.length).map(i -> roots[roots.length - 1 - i]).toArray()
            : roots,
        after.roots);
    for (int node = 1; node <= after.size(); node++) {
      int other = counterparts[node];
      if (other != 0 && after.needCount(node) > 0) {
        pairLeftovers(needs(before, other), needs(after, node));
      }
    }
  }

  /** The node of the earlier graph; 0 if this one is new. */
  public int counterpart(int node) {
    return counterparts[node];
  }

  /** Whether a node of the earlier graph is the counterpart of any. */
  boolean isTaken(int earlierNode) {
    return taken.get(earlierNode);
  }

  public boolean sharesAThunk() {
    return sharesAThunk;
  }

  /** Whether a closed node would be compared, or may hide the counterpart of one that ran. */
  private boolean needsClosedParts() {
    for (int node = 1; node <= after.size(); node++) {
      int other = counterparts[node];
      boolean needs =
          other == 0
              ? after.hasRun(node)
              : after.isClosed(node)
                  ? after.outcomeChecksum(node) != before.outcomeChecksum(other)
                  : before.isClosed(other);
      if (needs) {
        return true;
      }
    }
    return false;
  }

  private void pair(int node, int other) {
    if (counterparts[node] == 0) {
      counterparts[node] = other;
      taken.set(other);
    }
  }

  /** A path may have had several instances, one after another. They are paired in that order. */
  private void pairReactors() {
    if (after.ownRun.operators.stream().noneMatch(RecordedCode::isLive)) {
      return;
    }
    Map<Long, Deque<Integer>> earlier = new HashMap<>();
    reactors(before)
        .forEach(
            node ->
                earlier.computeIfAbsent(before.key(node), key -> new ArrayDeque<>(1)).add(node));
    for (int node : reactors(after)) {
      Deque<Integer> like = earlier.get(after.key(node));
      if (like != null && !like.isEmpty()) {
        pair(node, like.remove());
        sharesAThunk = true;
      }
    }
  }

  private static List<Integer> reactors(RunGraph graph) {
    return IntStream.rangeClosed(1, graph.size())
        .filter(graph::isLive)
        .boxed()
        .sorted(Comparator.comparingInt(graph::id))
        .toList();
  }

  private void pairByKey() {
    Set<Hash> shared = operators(before);
    shared.retainAll(operators(after));
    LongIndex byKey = new LongIndex(before.size(), before::key);
    for (int node = 1; node <= before.size(); node++) {
      if (mayBeShared(before, node, shared)) {
        byKey.putIfAbsent(before.key(node), node);
      }
    }
    for (int node = 1; node <= after.size(); node++) {
      int other = mayBeShared(after, node, shared) ? byKey.get(after.key(node)) : 0;
      if (other != 0) {
        pair(node, other);
        sharesAThunk = true;
      }
    }
  }

  private static Set<Hash> operators(RunGraph graph) {
    Set<Hash> identities = new HashSet<>();
    graph.runs().forEach(run -> run.operators.forEach(code -> identities.add(code.identity())));
    return identities;
  }

  /** Skips the look-up, and its cache miss, for each thunk of an operator that was edited. */
  private static boolean mayBeShared(RunGraph graph, int node, Set<Hash> operators) {
    RunIndex run = graph.run(node);
    int step = run.firstStep(graph.id(node));
    return step == 0
        || (operators.contains(run.operator(step).identity()) && !run.operator(step).isLive());
  }

  private void pairByName() {
    // A name that several nodes have cannot pair them.
    LongIndex byName = new LongIndex(0, before::nameChecksum);
    BitSet repeated = new BitSet();
    for (int node = 1; node <= before.size(); node++) {
      long name = before.nameChecksum(node);
      if (name != 0) {
        repeated.set(byName.putIfAbsent(name, node));
      }
    }
    for (int node = 1; node <= after.size(); node++) {
      long name = counterparts[node] == 0 ? after.nameChecksum(node) : 0;
      int other = name == 0 ? 0 : byName.get(name);
      if (other != 0 && !repeated.get(other) && !(after.isLive(node) && taken.get(other))) {
        pair(node, other);
      }
    }
  }

  private void pairLeftovers(int[] earlier, int[] later) {
    int unpaired = 0;
    for (int node : later) {
      unpaired += counterparts[node] == 0 ? 1 : 0;
    }
    if (unpaired == 0) {
      return;
    }
    if (earlier.length == later.length && pairInPlace(earlier, later)) {
      return;
    }
    pairInOrder(earlier, later, true);
    pairInOrder(earlier, later, false);
  }

  /** The common case, where nothing has moved. */
  private boolean pairInPlace(int[] earlier, int[] later) {
    for (int i = 0; i < later.length; i++) {
      boolean fits =
          counterparts[later[i]] == 0
              ? !taken.get(earlier[i]) && kind(before, earlier[i]) == kind(after, later[i])
              : counterparts[later[i]] == earlier[i];
      if (!fits) {
        return false;
      }
    }
    for (int i = 0; i < later.length; i++) {
      pair(later[i], earlier[i]);
    }
    return true;
  }

  private void pairInOrder(int[] earlier, int[] later, boolean byLiterals) {
    Map<Long, Deque<Integer>> free = new HashMap<>();
    for (int node : earlier) {
      if (!taken.get(node)) {
        long trait = kind(before, node) + (byLiterals ? literals(before, node) : 0);
        free.computeIfAbsent(trait, unused -> new ArrayDeque<>(1)).add(node);
      }
    }
    for (int node : later) {
      Deque<Integer> like = free.get(kind(after, node) + (byLiterals ? literals(after, node) : 0));
      while (counterparts[node] == 0 && like != null && !like.isEmpty()) {
        int other = like.remove();
        if (!taken.get(other)) {
          pair(node, other);
        }
      }
    }
  }

  /** A checksum of a node's label and of the name of its first operator. */
  public static long kind(RunGraph graph, int node) {
    RunIndex run = graph.run(node);
    int step = run.firstStep(graph.id(node));
    return step == 0 ? 0 : run.nameChecksum(step) + run.operator(step).name().hashCode();
  }

  private static long literals(RunGraph graph, int node) {
    RunIndex run = graph.run(node);
    return run.literalsChecksum(run.firstStep(graph.id(node)));
  }

  private static int[] needs(RunGraph graph, int node) {
    int[] needs = new int[graph.needCount(node)];
    for (int i = 0; i < needs.length; i++) {
      needs[i] = graph.need(node, i);
    }
    return needs;
  }
}
