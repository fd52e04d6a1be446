package dev.thunkgraph.graph;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Why a computation failed: something that it threw, or the failures of what it needed. */
public final class Failure {
  private final @Nullable Application<?> firstThunk;
  private final @Nullable Application<?> thunk;
  private final @Nullable Throwable thrown;
  private final List<Failure> inherited;
  private final Throwable firstThrown;
  private final boolean catchable;
  private boolean isOfKnot;

  /** What a value rests on that is made from it. */
  Basis basis;

  private Failure(
      Node node, @Nullable Throwable thrown, List<Failure> inherited, boolean catchable) {
    TailCalls calls = node.tailCalls();
    this.firstThunk = calls == null ? null : calls.first;
    this.thunk = thrown == null ? node.ownThunk() : node.thunk;
    this.thrown = thrown;
    this.inherited = inherited;
    this.firstThrown = thrown != null ? thrown : inherited.get(0).firstThrown;
    this.catchable = catchable;
    this.basis = Basis.NONE;
  }

  static Failure thrown(Node node, Throwable thrown, boolean catchable) {
    Failure failure = new Failure(node, thrown, List.of(), catchable);
    failure.basis = Basis.UNCACHED;
    return failure;
  }

  /** Unlike what an operator throws, a cycle would be met again by any root. */
  static Failure ofCycle(Node node, CycleException cycle, Basis members) {
    Failure failure = new Failure(node, cycle, List.of(), true);
    failure.basis = members.with(Basis.CYCLE);
    return failure;
  }

  /** What a member of a cycle is told of the next member, which it waits for in vain. */
  static Failure ofKnot(Node next, CycleException cycle, Basis members) {
    Failure failure = ofCycle(next, cycle, members);
    failure.isOfKnot = true;
    return failure;
  }

  static Failure inherited(Node node, List<Failure> failures) {
    boolean catchable = true;
    Basis basis = node.basis();
    for (Failure failure : failures) {
      catchable &= failure.catchable;
      basis = basis.with(failure.basis);
    }
    Failure failure = new Failure(node, null, List.copyOf(failures), catchable);
    failure.basis = basis;
    return failure;
  }

  /** What the computation itself threw; empty if it failed because another did. */
  public Optional<Throwable> thrown() {
    return Optional.ofNullable(thrown);
  }

  /** The cycle that the computation itself was a member of, if it failed by one. */
  public Optional<Throwable> cycle() {
    return inherited.stream().filter(each -> each.isOfKnot).findFirst().map(Failure::firstThrown);
  }

  /** What was thrown at the end of the first chain. */
  public Throwable firstThrown() {
    return firstThrown;
  }

  /** False if a cause came from {@link ExecutionGraph#abort}. */
  public boolean isCatchable() {
    return catchable;
  }

  /** Each thing that was thrown, once, with one way to it. */
  public List<Cause> causes() {
    List<Cause> causes = new ArrayList<>();
    Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    Deque<Cause> pending = new ArrayDeque<>();
    pending.push(new Cause(this, null));
    while (!pending.isEmpty()) {
      Cause at = pending.pop();
      Failure failure = at.failure;
      if (failure.thrown != null) {
        // The members of a cycle fail with one exception; users may also throw one object twice.
        if (seen.add(failure.thrown instanceof CycleException ? failure.thrown : failure)) {
          causes.add(at);
        }
      } else if (seen.add(failure)) {
        for (int i = failure.inherited.size() - 1; i >= 0; i--) {
          pending.push(new Cause(failure.inherited.get(i), at));
        }
      }
    }
    return causes;
  }

  /** Something that was thrown, and the chain of thunks that needed the one that threw it. */
  public static final class Cause {
    private final Failure failure;
    private final @Nullable Cause above;

    private Cause(Failure failure, @Nullable Cause above) {
      this.failure = failure;
      this.above = above;
    }

    public Throwable thrown() {
      return failure.firstThrown;
    }

    /** The thunks from the root to the one that threw. */
    public List<Application<?>> chain() {
      List<Application<?>> chain = new ArrayList<>();
      for (Cause at = this; at != null; at = at.above) {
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
