package dev.thunkgraph.graph.history.diff;

import dev.thunkgraph.graph.history.Changes;
import dev.thunkgraph.graph.history.Changes.Change;
import dev.thunkgraph.graph.history.ComputationSummary;
import dev.thunkgraph.graph.history.GraphDifference;
import dev.thunkgraph.graph.history.GraphDifference.Entry;
import dev.thunkgraph.graph.history.index.RunGraph;
import dev.thunkgraph.graph.history.index.ThunkStep;
import dev.thunkgraph.store.Store;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Lists the nodes that were added, removed or changed between two matched graphs. */
public final class GraphDiffer {
  private static final int MOST_CHANGES = 20;

  private GraphDiffer() {}

  /** With {@code keepRoots}, the roots are listed even if they are glue. */
  public static GraphDifference diff(
      Store store, NodeMatching matching, boolean keepRoots, int limit) {
    RunGraph before = matching.before;
    RunGraph after = matching.after;
    BitSet added = new BitSet();
    BitSet changed = new BitSet();
    BitSet inItself = new BitSet();
    int[] owners = new int[after.size() + 1];
    int same = 0;
    for (int node = 1; node <= after.size(); node++) {
      int other = matching.counterpart(node);
      boolean isListed = !after.isGlue(node) || (keepRoots && after.parent(node) == 0);
      owners[node] = isListed ? node : owners[after.parent(node)];
      if (other == 0) {
        added.set(node, isListed);
      } else if (after.isLive(node) && liveNodeDiffers(store, matching, node)) {
        changed.set(node);
        inItself.set(node);
      } else if (!after.isLive(node) && differs(matching, node)) {
        changed.set(node, isListed);
        if (new NodeComparison(matching, node).hasOwnChanges()) {
          inItself.set(owners[node]);
        }
      } else if (isListed) {
        same++;
      }
    }
    inItself.and(changed);
    BitSet removed = new BitSet();
    for (int node = 1; node <= before.size(); node++) {
      removed.set(node, !matching.isTaken(node) && !before.isGlue(node));
    }
    List<Entry> entries = new ArrayList<>();
    inItself.stream().limit(limit).forEach(node -> entries.add(changed(store, matching, node)));
    added.stream()
        .limit(limit - entries.size())
        .forEach(node -> entries.add(oneSided(null, after.summary(node))));
    removed.stream()
        .limit(limit - entries.size())
        .forEach(node -> entries.add(oneSided(before.summary(node), null)));
    changed.stream()
        .filter(node -> !inItself.get(node))
        .limit(limit - entries.size())
        .forEach(node -> entries.add(changed(store, matching, node)));
    return new GraphDifference(
        List.copyOf(entries),
        added.cardinality(),
        removed.cardinality(),
        changed.cardinality(),
        same);
  }

  private static boolean differs(NodeMatching matching, int node) {
    int other = matching.counterpart(node);
    if (matching.before.resultChecksum(other) != matching.after.resultChecksum(node)) {
      return true;
    }
    ThunkStep step = matching.after.principal(node);
    if (step != null && step.operator().isAsking()) {
      // An asking thunk's key holds the whole source tree, but it may have read nothing that
      // differs.
      NodeComparison comparison = new NodeComparison(matching, node);
      return comparison.hasOwnChanges() || !comparison.changedNeeds.isEmpty();
    }
    return matching.before.key(other) != matching.after.key(node);
  }

  /**
   * Whether a reactor differs. Its children are listed by themselves, so only its own part of its
   * snapshot counts.
   */
  private static boolean liveNodeDiffers(Store store, NodeMatching matching, int node) {
    int other = matching.counterpart(node);
    return !mutations(matching.before, other).equals(mutations(matching.after, node))
        || (matching.before.resultChecksum(other) != matching.after.resultChecksum(node)
            && !changed(store, matching, node).result().isEmpty())
        || LiveComparison.codeDiffers(matching, node)
        || outcome(matching.before, other) != outcome(matching.after, node);
  }

  /** A reactor is the same whether or not the store answered its steps. */
  private static ComputationSummary.Status outcome(RunGraph graph, int node) {
    return graph.status(node).hasValue() ? ComputationSummary.Status.EXECUTED : graph.status(node);
  }

  private static List<String> mutations(RunGraph graph, int node) {
    return graph.run(node).live.mutations(graph.id(node));
  }

  private static Entry oneSided(
      @Nullable ComputationSummary before, @Nullable ComputationSummary after) {
    return new Entry(
        Optional.ofNullable(before), Optional.ofNullable(after), Changes.NONE, Changes.NONE);
  }

  private static Entry changed(Store store, NodeMatching matching, int node) {
    RunGraph graph = matching.after;
    ValueDiffer own = new ValueDiffer(store, MOST_CHANGES);
    Set<Integer> seen = new HashSet<>();
    Deque<Integer> pending = new ArrayDeque<>();
    if (graph.isLive(node)) {
      LiveComparison.describeCode(matching, node, own);
      own.compareMutations(
          mutations(matching.before, matching.counterpart(node)), mutations(graph, node));
    } else {
      pending.add(node);
    }
    for (Integer at = pending.poll(); at != null && !own.isFull(); at = pending.poll()) {
      NodeComparison comparison = new NodeComparison(matching, at);
      comparison.describe(own);
      comparison.changedNeeds.stream()
          .filter(graph::isGlue)
          .filter(seen::add)
          .forEach(pending::add);
    }
    ComputationSummary before = matching.before.summary(matching.counterpart(node));
    ComputationSummary after = graph.summary(node);
    ValueDiffer result = new ValueDiffer(store, MOST_CHANGES);
    if (before.result().isPresent() && after.result().isPresent()) {
      if (graph.isLive(node)) {
        result.compareSnapshots(before.result().get(), after.result().get());
      } else {
        result.compareValues("result", before.result().get(), after.result().get());
      }
    }
    Changes outcome = result.toChanges();
    List<Change> files =
        outcome.list().stream().filter(each -> each.kind() == Change.Kind.FILE).toList();
    if (after.auxiliary() && !files.isEmpty()) {
      // The rest of an auxiliary thunk's result is its own bookkeeping.
      outcome = new Changes(files, outcome.complete() || files.size() < outcome.list().size());
    }
    return new Entry(Optional.of(before), Optional.of(after), own.toChanges(), outcome);
  }
}
