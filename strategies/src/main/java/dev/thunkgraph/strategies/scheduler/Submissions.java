package dev.thunkgraph.strategies.scheduler;

import dev.thunkgraph.graph.ComputationId;
import dev.thunkgraph.graph.ExecutionGraph;
import dev.thunkgraph.graph.memo.StoreMemo;
import dev.thunkgraph.strategies.journal.Journal;
import dev.thunkgraph.strategies.queues.CostModel;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The submissions that the graph is working on. It is for the graph's owner. */
final class Submissions {
  private final ExecutionGraph graph;
  private final StoreMemo memo;
  private final Journal journal;
  private final CostModel costs;
  private final Map<ComputationId, Submission<?>> unfinished = new HashMap<>();
  private final Set<ComputationId> rewound = new HashSet<>();
  private long winnerDrops;
  private long forgets;

  Submissions(ExecutionGraph graph, StoreMemo memo, Journal journal, CostModel costs) {
    this.graph = graph;
    this.memo = memo;
    this.journal = journal;
    this.costs = costs;
  }

  boolean isEmpty() {
    return unfinished.isEmpty();
  }

  void add(Submission<?> submission) {
    if (submission.winnerDrops != winnerDrops) {
      // The store has dropped the winners of races, so the graph must not build on them either.
      winnerDrops = submission.winnerDrops;
      graph.evictFinished();
    }
    if (submission.forgets > forgets) {
      forgets = submission.forgets;
      graph.forgetting().endAll();
    }
    submission.setId(graph.add(submission.thunk()));
    unfinished.put(submission.id(), submission);
  }

  /** Until the root ends again, results that name missing content are dropped as they are met. */
  void rewind(Submission<?> submission) {
    rewound.add(submission.id());
    memo.setChecksContent(true);
    unfinished.put(submission.id(), submission);
    graph.rewind(submission.id(), submission.thunk());
  }

  /** Returns false if the root had ended. */
  boolean release(Submission<?> submission) {
    boolean wasUnfinished = unfinished.containsKey(submission.id());
    if (wasUnfinished) {
      remove(submission.id());
    }
    return wasUnfinished;
  }

  void deliverFinished() {
    for (ComputationId root = graph.pollFinished(); root != null; root = graph.pollFinished()) {
      Submission<?> submission = unfinished.get(root);
      if (submission != null) {
        journal.seal();
        submission.end(graph.value(root).orElse(null), graph.failure(root).orElse(null));
        remove(root);
      }
    }
  }

  void abandonAll(Throwable reason) {
    for (Submission<?> submission : List.copyOf(unfinished.values())) {
      graph.release(submission.id());
      journal.seal();
      submission.abandon(reason);
      remove(submission.id());
    }
  }

  /** As {@link #abandonAll}, with no use of a graph that may be half rewritten. */
  void failAll(Throwable reason) {
    for (Iterator<Submission<?>> all = unfinished.values().iterator();
        all.hasNext();
        all.remove()) {
      all.next().abandon(reason);
    }
  }

  private void remove(ComputationId root) {
    unfinished.remove(root);
    graph.release(root);
    if (rewound.remove(root)) {
      memo.setChecksContent(!rewound.isEmpty());
    }
    if (unfinished.isEmpty()) {
      costs.learn();
    }
  }
}
