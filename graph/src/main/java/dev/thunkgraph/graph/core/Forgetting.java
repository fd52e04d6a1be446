package dev.thunkgraph.graph.core;

import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Rewrite;
import dev.thunkgraph.graph.asking.AskingTask;
import dev.thunkgraph.graph.asking.KeptTrace;
import dev.thunkgraph.graph.basis.Basis;
import dev.thunkgraph.graph.collections.PostOrder;
import dev.thunkgraph.graph.keys.KeyHasher;
import dev.thunkgraph.graph.memo.Forgotten;
import dev.thunkgraph.graph.nodes.Edge;
import dev.thunkgraph.graph.nodes.GraphNode;
import dev.thunkgraph.graph.tasks.DecisionTask;
import dev.thunkgraph.graph.tasks.LookupTask;
import dev.thunkgraph.graph.tasks.RunnableTask;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Value;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Removes the results that a user has asked to forget from a graph's memory, with all that was made
 * from them. The graph's owner calls {@link #begin}, has the memo drop them, and calls {@link
 * #end}.
 *
 * <p>A finished computation has no edges, only a Bloom filter of the names of the operators at and
 * beneath it. So this removes more than it must: each computation that may have such an operator
 * beneath it. It spares the calls of functions, whose keys hold all that they were given.
 */
public final class Forgetting {
  private static final long ANYTHING = -1;

  private final Reducer reducer;
  private final KeyHasher keys;
  private long[] filters = {};

  Forgetting(Reducer reducer) {
    this.reducer = reducer;
    this.keys = new KeyHasher(reducer.digest);
  }

  static long filterOf(Operator operator) {
    int hash = operator.name().hashCode() * 0x9E3779B9;
    return (1L << (hash >>> 26)) | (1L << (hash >>> 20));
  }

  /** Anything may have been beneath a result from a look-up, unless it is a function's call. */
  static void onRecalled(GraphNode node, Rewrite.Source source) {
    if (source == Rewrite.Source.SHORTCUT
        || (source == Rewrite.Source.CALL
            && node.thunk().operator().kind() != Operator.Kind.FUNCTION)) {
      node.operatorFilter = ANYTHING;
      node.set(GraphNode.RECALLED_WHOLE, true);
    }
  }

  /** An asking computation has taken a trace: one of the graph's own, or else a stored one. */
  static void onTraceTaken(GraphNode node, @Nullable KeptTrace own) {
    node.operatorFilter |= own != null ? own.node.operatorFilter : ANYTHING;
  }

  /** Until the {@link #end}, nothing is stored that may rest on one of these operators. */
  public void begin(Collection<Operator> operators) {
    filters = operators.stream().mapToLong(Forgetting::filterOf).distinct().toArray();
  }

  /** Whether what the node comes to may be a forgotten result, or be made from one. */
  boolean distrusts(GraphNode node) {
    return node.is(GraphNode.DISTRUSTED) || mayBeAbove(node);
  }

  /** Whether what the task gives must not be stored, since it may have been forgotten meanwhile. */
  public boolean distrusts(RunnableTask task) {
    return distrusts(task.node);
  }

  private boolean mayBeAbove(GraphNode node) {
    for (long filter : filters) {
      if ((node.operatorFilter & filter) == filter) {
        return true;
      }
    }
    return false;
  }

  /** No later root takes any of these results from the graph, or joins work that has. */
  public void end(Forgotten what) {
    if (!reducer.cycles.cuts.isEmpty()) {
      // A cycle may rest on what is forgotten, and its members must all run again or none.
      reducer.cycles.cuts.limitTo(reducer.generations.endCurrent());
      filters = new long[] {0};
    }
    Set<GraphNode> seen = new HashSet<>(reducer.roots.all());
    ArrayDeque<GraphNode> pending = new ArrayDeque<>(seen);
    for (GraphNode node = pending.poll(); node != null; node = pending.poll()) {
      for (Edge edge = node.arguments; edge != null; edge = edge.nextArgument) {
        if (edge.isDemanded() && seen.add(edge.argument())) {
          pending.add(edge.argument());
        }
      }
      distrustIfDue(node, what);
    }
    reducer.outcomes.orphans().forEach(node -> distrustIfDue(node, what));
    reducer.retention.evictIf(node -> mayBeAbove(node) && !keepsOnlyItsCall(node, what));
    reducer.candidates.dropFromMemory();
    filters = new long[0];
  }

  /** As {@link #end}, for results that another process has forgotten, which may be any. */
  public void endAll() {
    long[] begun = filters;
    filters = new long[] {0};
    end(Forgotten.ofKeys(Set.of()));
    filters = begun;
  }

  private void distrustIfDue(GraphNode node, Forgotten what) {
    boolean mayHaveRecalled =
        node.task instanceof LookupTask
            || node.task instanceof AskingTask
            || (node.task instanceof DecisionTask && reducer.memo.keepsResults())
            || (node.extras != null && node.extras.earlier != null);
    boolean isOtherCall =
        node.thunk != null
            && node.thunk.isCall()
            && node.tailCalls() == null
            && hasOtherCall(node, what);
    if (!node.state.isFinished() && (mayHaveRecalled || (mayBeAbove(node) && !isOtherCall))) {
      node.set(GraphNode.DISTRUSTED, true);
      node.restOn(Basis.UNCACHED);
      reducer.generations.observe(node);
    }
  }

  /** With no memo, such a node is kept under the key of its call, and loses its other keys. */
  private boolean keepsOnlyItsCall(GraphNode node, Forgotten what) {
    if (reducer.memo.keepsResults() || node.value == null || !hasOtherCall(node, what)) {
      return false;
    }
    node.set(GraphNode.FOUND_BY_CALL, true);
    reducer.convergence.releaseAliases(node);
    return true;
  }

  /** Whether its key is a call that gave its value, or will, and is not forgotten. */
  private boolean hasOtherCall(GraphNode node, Forgotten what) {
    if (node.is(GraphNode.RECALLED_WHOLE)) {
      return false;
    }
    if (node.key instanceof Application<?> call) {
      return !what.operators().contains(call.operator().fingerprint().hash())
          && (what.keys().isEmpty() || !what.keys().contains(keys.lastHash(call)));
    }
    return node.key instanceof Hash key && what.operators().isEmpty() && !what.keys().contains(key);
  }

  /** The key of the call that a prepared thunk came to, if the graph has all of its arguments. */
  public Optional<Hash> callOf(Application<?> root) {
    Map<Application<?>, Optional<Value>> values = new HashMap<>();
    PostOrder<Application<?>> walk =
        new PostOrder<>() {
          @Override
          public boolean isDone(Application<?> thunk) {
            GraphNode own = reducer.convergence.thunks.get(thunk);
            if (own != null && own.value != null) {
              values.put(thunk, Optional.of(own.value));
            }
            return values.containsKey(thunk);
          }

          @Override
          public void pushChildren(Application<?> thunk) {
            for (int i = thunk.nextThunk(0); i >= 0; i = thunk.nextThunk(i + 1)) {
              push((Application<?>) thunk.at(i));
            }
          }

          @Override
          public void visit(Application<?> thunk) {
            Application<?> call = thunk.isStrict() ? filled(thunk, values) : thunk;
            GraphNode known = call == null ? null : reducer.convergence.find(keyOf(call));
            values.put(thunk, Optional.ofNullable(known == null ? null : known.value));
          }
        };
    for (int i = root.nextThunk(0); i >= 0; i = root.nextThunk(i + 1)) {
      walk.walk((Application<?>) root.at(i));
    }
    return Optional.ofNullable(filled(root, values)).map(keys::hash);
  }

  private Object keyOf(Application<?> thunk) {
    keys.prepare(thunk);
    return thunk.isCall() && Convergence.isOwnKey(thunk) ? thunk : keys.lastHash(thunk);
  }

  private static @Nullable Application<?> filled(
      Application<?> thunk, Map<Application<?>, Optional<Value>> values) {
    Application<?> call = thunk.toFill();
    for (int i = thunk.nextThunk(0); i >= 0; i = thunk.nextThunk(i + 1)) {
      Optional<Value> value = values.getOrDefault((Application<?>) thunk.at(i), Optional.empty());
      if (value.isEmpty()) {
        return null;
      }
      call.fill(i, value.get());
    }
    call.seal();
    return call;
  }
}
