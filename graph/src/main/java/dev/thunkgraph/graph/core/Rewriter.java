package dev.thunkgraph.graph.core;

import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.ComputationState;
import dev.thunkgraph.graph.Constant;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Rewrite;
import dev.thunkgraph.graph.nodes.GraphNode;
import dev.thunkgraph.graph.nodes.LazyHashes;
import dev.thunkgraph.graph.nodes.NodeFailure;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Applies {@link Rewrite}s, counts them and gives them out. Each changes one node, and marks the
 * hashes above it stale. {@link Reducer} and {@link Outcomes} decide which to apply.
 */
public final class Rewriter {
  private final LazyHashes hashes;

  /** Null if nothing consumes rewrites. The JIT compiler can then leave out their allocation. */
  private final @Nullable Consumer<Rewrite> consumer;

  public boolean emitsProgress = true;

  private long executed;
  private long cached;
  private long linked;
  private long cancelled;
  private long failed;

  Rewriter(LazyHashes hashes, @Nullable Consumer<Rewrite> consumer) {
    this.hashes = hashes;
    this.consumer = consumer;
  }

  public OutcomeCounts counts() {
    return new OutcomeCounts(executed, cached, linked, cancelled, failed);
  }

  /** Counts questions that kept their answers with no change to the graph. */
  void countCached(int questions) {
    cached += questions;
  }

  boolean isConsumed() {
    return consumer != null;
  }

  /** Gives out a rewrite that changes no node. */
  void emit(Rewrite rewrite) {
    if (consumer != null) {
      consumer.accept(rewrite);
    }
  }

  private void enter(GraphNode node, ComputationState state, Rewrite rewrite) {
    hashes.markStale(node);
    node.state = state;
    if (consumer != null && !node.isSuperseded()) {
      consumer.accept(rewrite);
    }
  }

  private static int count(Operator operator) {
    return operator.settings().auxiliary() ? 0 : 1;
  }

  private static void noteIfUnsettled(GraphNode node, Application<?> thunk) {
    if (!thunk.isSettled()) {
      node.set(GraphNode.UNSETTLED, true);
    }
  }

  void apply(GraphNode node, Rewrite.Became became) {
    node.thunk = became.thunk();
    node.operatorFilter |= Forgetting.filterOf(became.thunk().operator());
    noteIfUnsettled(node, became.thunk());
    enter(node, ComputationState.UNOPENED, became);
  }

  void apply(GraphNode node, Rewrite.Resolved resolved) {
    node.arguments = null;
    node.filling = null;
    noteIfUnsettled(node, resolved.call());
    enter(node, ComputationState.WAITING, resolved);
  }

  void apply(Rewrite.Converged converged) {
    cached += converged.isEarlier() ? 1 : 0;
    linked += converged.isEarlier() ? 0 : count(converged.operator());
    emit(converged);
  }

  void apply(GraphNode node, Rewrite.Linked link) {
    enter(node, ComputationState.LINKED, link);
  }

  void apply(Rewrite.Recalled recalled) {
    cached += recalled.isCached() ? 1 : 0;
    if (recalled.isOwn() && recalled.result() instanceof Constant) {
      linked += count(recalled.thunk().operator());
    }
    emit(recalled);
  }

  void apply(Rewrite.Started started) {
    if (emitsProgress) {
      emit(started);
    }
  }

  void apply(Rewrite.Reduced reduced) {
    executed += reduced.isShared() ? 0 : count(reduced.thunk().operator());
    cached += reduced.isShared() && reduced.result() instanceof Constant ? 1 : 0;
    if (emitsProgress) {
      emit(reduced);
    }
  }

  void apply(GraphNode node, Rewrite.Done done) {
    node.value = done.value();
    node.thunk = null;
    enter(node, ComputationState.DONE, done);
  }

  void apply(GraphNode node, Rewrite.Failed failure) {
    node.extras().failure = (NodeFailure) failure.failure();
    failed += failure.failure().thrown().isPresent() && failure.failure().isCatchable() ? 1 : 0;
    enter(node, ComputationState.FAILED, failure);
  }

  void apply(GraphNode node, Rewrite.Cancelled cancellation) {
    Application<?> thunk = cancellation.thunk();
    cancelled += thunk == null ? 0 : count(thunk.operator());
    enter(node, ComputationState.CANCELLED, cancellation);
  }
}
