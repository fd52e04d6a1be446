package dev.thunkgraph.graph.history.view;

import dev.thunkgraph.graph.basis.ChangedRead;
import dev.thunkgraph.graph.basis.OutsideReads;
import dev.thunkgraph.graph.history.Address;
import dev.thunkgraph.graph.history.ComputationHistory;
import dev.thunkgraph.graph.history.RecordedRead;
import dev.thunkgraph.graph.history.RecordedRewrite;
import dev.thunkgraph.graph.memo.StoredReads;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.store.Store;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Finds what the operators of some computations read. A record does not have that, but the stored
 * results do. What a command read of its inputs is under a key that only its classes can work out,
 * so it is found by its maker, in one pass over the store's keys.
 */
public final class TraceFinder {
  private final Store store;
  private final StoredReads stored;

  public TraceFinder(Store store) {
    this.store = store;
    this.stored = new StoredReads(store);
  }

  /** The traces of those that have one, by their addresses. */
  public Map<Address, Tree> find(Collection<ComputationHistory> computations) {
    Map<Address, Tree> traces = new HashMap<>();
    Map<Address, List<Address>> byMaker = new HashMap<>();
    for (ComputationHistory computation : computations) {
      Address own = computation.summary().address();
      Address maker = own;
      Hash call = null;
      for (RecordedRewrite rewrite : computation.rewrites()) {
        if (rewrite instanceof RecordedRewrite.Became became) {
          call = became.key();
        } else if (rewrite instanceof RecordedRewrite.Resolved resolved) {
          call = resolved.key();
        } else if (rewrite instanceof RecordedRewrite.Recalled recalled) {
          // The reads of a shortcut are those of all that lay beneath it.
          call = recalled.byShortcut() ? null : call;
          maker = recalled.maker();
        }
      }
      Optional<Tree> trace =
          call == null || !computation.summary().status().hasValue()
              ? Optional.empty()
              : stored.treeOf(call);
      if (trace.isPresent()) {
        traces.put(own, trace.get());
      }
      byMaker.computeIfAbsent(maker, first -> new ArrayList<>(1)).add(own);
    }
    if (!traces.isEmpty()) {
      store
          .reductions()
          .forEach(
              (key, run, id) -> {
                List<Address> takers = byMaker.get(new Address(run, id));
                if (takers != null) {
                  stored
                      .treeOf(key)
                      .filter(this::isOfArguments)
                      .ifPresent(tree -> takers.forEach(taker -> traces.put(taker, tree)));
                }
              });
    }
    return traces;
  }

  private boolean isOfArguments(Tree tree) {
    return stored.read(tree).stream()
        .flatMap(all -> all.reads.stream())
        .anyMatch(read -> read.sensor().equals(OutsideReads.ARGUMENTS));
  }

  /** The questions of a trace; none if it has been collected. */
  public List<RecordedRead> read(Tree trace) {
    Set<RecordedRead> reads = new LinkedHashSet<>();
    Set<OutsideReads> seen = new HashSet<>();
    Deque<OutsideReads> pending = new ArrayDeque<>(stored.read(trace).stream().toList());
    for (OutsideReads part = pending.poll(); part != null; part = pending.poll()) {
      for (OutsideReads.Read read : part.reads) {
        ChangedRead worded = ChangedRead.of(read, null);
        reads.add(new RecordedRead(worded.sensor(), worded.question(), worded.wasAbsent()));
      }
      part.parts.stream().filter(seen::add).forEach(pending::add);
    }
    return List.copyOf(reads);
  }
}
