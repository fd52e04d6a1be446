package dev.thunkgraph.graph;

import dev.thunkgraph.hashing.Hash;
import org.jspecify.annotations.Nullable;

/**
 * Looks for the result of a call, or else of a thunk as it was built: first in what an earlier
 * generation of roots had, and then in the memo. A result counts only if its basis holds.
 */
final class Lookup extends Task {
  private final Memo.@Nullable Entry earlier;
  private final boolean asksMemo;

  /** The key, if the graph has it. The thunk's own may by now be that of a later root. */
  private final @Nullable Hash digest;

  private Memo.@Nullable Entry found;

  Lookup(
      Reducer graph,
      Node node,
      @Nullable Application<?> call,
      Memo.@Nullable Entry earlier,
      boolean asksMemo) {
    super(graph, node, call, 0);
    this.earlier = earlier;
    this.asksMemo = asksMemo;
    this.digest = call != null && node.key instanceof Hash key ? key : null;
  }

  @Override
  public Kind kind() {
    return Kind.LOOK_UP;
  }

  @Override
  boolean isSearch() {
    return call == null;
  }

  @Override
  public long bytesOf(Thunk<?> result, boolean withContent) {
    return found == null ? 0 : super.bytesOf(found.thunk(), withContent);
  }

  @Override
  Thunk<?> perform(TaskRunner runner) {
    if (earlier != null && runner.holds(this, earlier.basis())) {
      found = earlier;
    } else if (asksMemo) {
      Hash key = digest != null ? digest : runner.keys.lastHash(call != null ? call : thunk());
      Memo.Entry stored = graph.memo.find(thunk(), key);
      if (stored != null && runner.holds(this, stored.basis())) {
        runner.keys.prepare(stored.thunk());
        found = stored;
      }
    }
    return NOTHING;
  }

  @Override
  void deliver(Thunk<?> nothing) {
    if (found != null) {
      node.setFootprint(operator().kind() == Operator.Kind.ASKING ? "" : null);
      graph.recall(node, found, call == null ? Rewrite.Source.SHORTCUT : Rewrite.Source.CALL);
    } else if (call == null) {
      graph.demandArguments(node);
    } else {
      graph.run(node, call);
    }
  }
}
