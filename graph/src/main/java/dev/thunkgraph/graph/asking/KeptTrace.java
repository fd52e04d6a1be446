package dev.thunkgraph.graph.asking;

import dev.thunkgraph.graph.Constant;
import dev.thunkgraph.graph.basis.Basis;
import dev.thunkgraph.graph.basis.Trace;
import dev.thunkgraph.graph.memo.Memo;
import dev.thunkgraph.graph.memo.StoredTrace;
import dev.thunkgraph.graph.nodes.GraphNode;
import dev.thunkgraph.hashing.Value;
import org.jspecify.annotations.Nullable;

/** A trace that a graph keeps in memory, in the list of its {@link Question}. */
public final class KeptTrace extends Trace {
  /** The run and computation whose history has its questions, if another one asked them. */
  final Memo.@Nullable Entry maker;

  /** The computation that owns it. They are evicted together. */
  public final GraphNode node;

  /** The one before it for its question. Tasks read this while the graph's owner shortens it. */
  @Nullable KeptTrace older;

  KeptTrace(
      GraphNode node,
      Value result,
      @Nullable Object steps,
      Basis basis,
      @Nullable String footprint,
      byte @Nullable [] entry,
      Memo.@Nullable Entry maker) {
    super(result, steps, basis, footprint, entry);
    this.node = node;
    this.maker = maker;
  }

  /** A stored trace that a computation has taken with no questions asked. */
  static KeptTrace of(StoredTrace stored, GraphNode taker) {
    Memo.Entry maker = stored.maker();
    Value result = ((Constant<?>) maker.thunk()).value();
    return new KeptTrace(
        taker, result, null, maker.basis(), stored.footprint(), stored.entry(), maker);
  }

  /** The same trace, for a computation that has taken it with no questions asked. */
  KeptTrace takenBy(GraphNode taker) {
    return new KeptTrace(taker, result, steps, basis, footprint, entry, asEntry());
  }

  Memo.Entry asEntry() {
    return maker != null
        ? maker
        : new Memo.Entry(new Constant<>(result), basis, Memo.Entry.THIS_RUN, node.number());
  }
}
