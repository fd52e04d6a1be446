package dev.thunkgraph.graph.nodes;

import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.CycleException;
import dev.thunkgraph.graph.Failure;
import dev.thunkgraph.graph.basis.Basis;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Failure} as the graph builds it: a tree of inherited failures, with the {@link Basis} of
 * any value that is made by catching it.
 */
public final class NodeFailure implements Failure {
  private final @Nullable Application<?> firstThunk;
  private final @Nullable Application<?> thunk;
  private final @Nullable Throwable thrown;
  private final List<NodeFailure> inherited;
  private final Throwable firstThrown;
  private final boolean catchable;
  private boolean isOfCutEdge;

  /** The basis of any value that is made by catching it. */
  public Basis basis;

  private NodeFailure(
      GraphNode node, @Nullable Throwable thrown, List<NodeFailure> inherited, boolean catchable) {
    TailCalls calls = node.tailCalls();
    this.firstThunk = calls == null ? null : calls.first;
    this.thunk = thrown == null ? node.ownThunk() : node.thunk;
    this.thrown = thrown;
    this.inherited = inherited;
    this.firstThrown = thrown != null ? thrown : inherited.get(0).firstThrown;
    this.catchable = catchable;
    this.basis = Basis.NONE;
  }

  public static NodeFailure thrown(GraphNode node, Throwable thrown, boolean catchable) {
    NodeFailure failure = new NodeFailure(node, thrown, List.of(), catchable);
    failure.basis = Basis.UNCACHED;
    return failure;
  }

  /** Unlike what an operator throws, a cycle would be met again by any root. */
  public static NodeFailure ofCycle(GraphNode node, CycleException cycle, Basis members) {
    NodeFailure failure = new NodeFailure(node, cycle, List.of(), true);
    failure.basis = members.with(Basis.CYCLE);
    return failure;
  }

  /** The failure that a member of a cycle gets in the place of the next member's result. */
  public static NodeFailure ofCutEdge(GraphNode next, CycleException cycle, Basis members) {
    NodeFailure failure = ofCycle(next, cycle, members);
    failure.isOfCutEdge = true;
    return failure;
  }

  public static NodeFailure inherited(GraphNode node, List<NodeFailure> failures) {
    boolean catchable = true;
    Basis basis = node.basis();
    for (NodeFailure failure : failures) {
      catchable &= failure.catchable;
      basis = basis.with(failure.basis);
    }
    NodeFailure failure = new NodeFailure(node, null, List.copyOf(failures), catchable);
    failure.basis = basis;
    return failure;
  }

  @Override
  public Optional<Throwable> thrown() {
    return Optional.ofNullable(thrown);
  }

  @Override
  public Optional<Throwable> cycle() {
    return inherited.stream()
        .filter(each -> each.isOfCutEdge)
        .findFirst()
        .map(NodeFailure::firstThrown);
  }

  @Override
  public Throwable firstThrown() {
    return firstThrown;
  }

  @Override
  public boolean isCatchable() {
    return catchable;
  }

  @Override
  public List<Cause> causes() {
    List<Cause> causes = new ArrayList<>();
    Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    Deque<Chain> pending = new ArrayDeque<>();
    pending.push(new Chain(this, null));
    while (!pending.isEmpty()) {
      Chain at = pending.pop();
      NodeFailure failure = at.failure;
      if (failure.thrown != null) {
        // The members of a cycle fail with one exception; users may also throw one object twice.
        if (seen.add(failure.thrown instanceof CycleException ? failure.thrown : failure)) {
          causes.add(at);
        }
      } else if (seen.add(failure)) {
        for (int i = failure.inherited.size() - 1; i >= 0; i--) {
          pending.push(new Chain(failure.inherited.get(i), at));
        }
      }
    }
    return causes;
  }

  /** A failure, and the chain of those that inherited it. */
  private static final class Chain implements Cause {
    private final NodeFailure failure;
    private final @Nullable Chain above;

    private Chain(NodeFailure failure, @Nullable Chain above) {
      this.failure = failure;
      this.above = above;
    }

    @Override
    public Throwable thrown() {
      return failure.firstThrown;
    }

    @Override
    public List<Application<?>> chain() {
      List<Application<?>> chain = new ArrayList<>();
      for (Chain at = this; at != null; at = at.above) {
        if (at.failure.thunk != null) {
          chain.add(at.failure.thunk);
        }
        if (at.failure.firstThunk != null) {
          chain.add(at.failure.firstThunk);
        }
      }
      Collections.reverse(chain);
      return chain;
    }
  }
}
