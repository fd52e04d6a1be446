package dev.thunkgraph.graph;

import dev.thunkgraph.graph.basis.Basis;
import dev.thunkgraph.graph.basis.Trace;
import dev.thunkgraph.graph.sources.SourceRead;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.Value;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One change to an {@link ExecutionGraph}. The graph applies each, and gives it out in order. They
 * are immutable and name no mutable state, so the store, the history and listeners take them on
 * another thread. None holds a digest that the graph did not need itself: whoever wants one works
 * it out.
 */
public sealed interface Rewrite {
  /** The computation that it changes. */
  ComputationId id();

  // Structure.

  /** It is a root, since this reading of {@link System#nanoTime}. It follows its first rewrites. */
  record Submitted(ComputationId id, long nanoTime) implements Rewrite {}

  /** It has a new thunk: its first, or one that it reduced to. */
  record Became(ComputationId id, Application<?> thunk) implements Rewrite {}

  /** It has an edge for the argument, arm or question at {@code position}. */
  record Needs(ComputationId id, int position, ComputationId argument) implements Rewrite {}

  /** Its edge at {@code position} was on a cycle, and has failed. */
  record Cut(ComputationId id, int position, CycleException cycle) implements Rewrite {}

  /** Its arguments are all values now. {@code call} is its operator on those. */
  record Resolved(ComputationId id, Application<?> call) implements Rewrite {}

  /**
   * Another thunk turned out to be equal to it, and shares it.
   *
   * @param isEarlier whether it has a value from before the latest root
   */
  record Converged(ComputationId id, Operator operator, @Nullable String label, boolean isEarlier)
      implements Rewrite {}

  /**
   * It came to be equal to {@code target}, and will end as that does.
   *
   * @param earlier the target's value, if that is from before the latest root
   */
  record Linked(
      ComputationId id, Application<?> thunk, ComputationId target, @Nullable Value earlier)
      implements Rewrite {}

  // Tasks.

  /**
   * A look-up or a trace has answered for it.
   *
   * @param result a {@link Constant}, or the thunk to go on with
   * @param run the run that made the result, or {@link #THIS_RUN}
   * @param computation its number in that run
   * @param isOwn whether that is the work of the latest root itself, which the graph had evicted
   */
  record Recalled(
      ComputationId id,
      Application<?> thunk,
      Thunk<?> result,
      Basis basis,
      long run,
      long computation,
      Source source,
      boolean isOwn)
      implements Rewrite {
    public static final long THIS_RUN = -1;

    /**
     * Whether it counts as cached work. Auxiliary work does if it stands for the work beneath it.
     */
    public boolean isCached() {
      Operator operator = thunk.operator();
      return result instanceof Constant
          && !isOwn
          && (source == Source.SHORTCUT
              || operator.kind() == Operator.Kind.EXPANDING
              || !operator.settings().auxiliary());
    }
  }

  /** What has answered. */
  enum Source {
    /** The key of the thunk as it was built. */
    SHORTCUT,
    /** The key with the arguments resolved. */
    CALL,
    TRACE
  }

  /** A try of its operator has begun. */
  record Started(ComputationId id, Application<?> thunk) implements Rewrite {}

  /** Its operator is still running, on a numbered thread. */
  record Running(ComputationId id, long startNanos, int thread) implements Rewrite {}

  /**
   * Its operator ran until it returned, threw, had to wait for answers or was cancelled.
   *
   * @param nanos 0 if it was too quick to be timed
   * @param machine where it ran, if not here
   */
  record Ran(ComputationId id, long startNanos, long nanos, int thread, @Nullable String machine)
      implements Rewrite {}

  /** All that an asking operator has read of its source tree. */
  record Read(ComputationId id, List<SourceRead> readings) implements Rewrite {}

  /**
   * Its operator gave a {@link Constant}, or the thunk to go on with.
   *
   * @param isShared whether another machine had run it for someone else
   */
  record Reduced(
      ComputationId id, Application<?> thunk, Thunk<?> result, long nanos, boolean isShared)
      implements Rewrite {}

  /** In a check, its operator gave another value than the one that is stored under {@code key}. */
  record Diverged(ComputationId id, Application<?> thunk, Hash key, Value stored, Value fresh)
      implements Rewrite {}

  // Ends.

  record Done(ComputationId id, Value value) implements Rewrite {}

  /** {@code thunk} is null for a link. */
  record Failed(ComputationId id, @Nullable Application<?> thunk, Failure failure)
      implements Rewrite {}

  /** No root needs it. {@code thunk} is null for a link. */
  record Cancelled(ComputationId id, @Nullable Application<?> thunk, boolean wasRunning)
      implements Rewrite {}

  /**
   * One of its keys now stands for a value, for as long as {@code basis} holds.
   *
   * @param thunk what the key is the hash of; null if {@code digest} is given
   */
  record Memoized(
      ComputationId id,
      Operator operator,
      @Nullable Application<?> thunk,
      @Nullable Hash digest,
      Value value,
      Basis basis)
      implements Rewrite {}

  /**
   * An asking operator has a new trace for a key, or an old one holds for a new tree.
   *
   * @param digest the key of its traces, if that has been worked out
   * @param slot where in the store the trace was, or else a negative number
   */
  record Traced(
      ComputationId id, Operator operator, Value key, @Nullable Hash digest, Trace trace, int slot)
      implements Rewrite {}

  /**
   * A slow expansion is worth keeping, so that a run that does not reach its value need not repeat
   * it.
   */
  record Expanded(ComputationId id, Operator operator, Hash key, Value encoded)
      implements Rewrite {}

  // Live computations.

  /**
   * It has come to life: a root, or the child at {@code position} of its parent.
   *
   * @param path the names from its root to it, with dots between them
   */
  record Spawned(
      ComputationId id, @Nullable ComputationId parent, int position, String path, String kind)
      implements Rewrite {}

  /** It has new content or edges. {@code snapshot} is what it came to, if a checkpoint asked. */
  record Replaced(ComputationId id, String description, @Nullable Tree snapshot)
      implements Rewrite {}

  /** It has left the graph. {@code snapshot} is its last, if it has not changed since. */
  record Ended(ComputationId id, @Nullable Tree snapshot) implements Rewrite {}

  record Threw(ComputationId id, Throwable thrown) implements Rewrite {}
}
