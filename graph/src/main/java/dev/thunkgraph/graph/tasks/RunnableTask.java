package dev.thunkgraph.graph.tasks;

import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.ComputationId;
import dev.thunkgraph.graph.Constant;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.graph.basis.Basis;
import dev.thunkgraph.graph.basis.OutsideReads;
import dev.thunkgraph.graph.basis.Sensors;
import dev.thunkgraph.graph.keys.KeyHasher;
import dev.thunkgraph.graph.memo.CandidateResults;
import dev.thunkgraph.graph.memo.Memo;
import dev.thunkgraph.graph.memo.Observed;
import dev.thunkgraph.graph.memo.SharedResults;
import dev.thunkgraph.graph.memo.ValueSizes;
import dev.thunkgraph.graph.nodes.GraphNode;
import dev.thunkgraph.graph.nodes.NodeTask;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Value;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A task as the thread that runs it sees it: its work, and what that work finds the result to rest
 * on. The graph's owner reads those findings once the work is over.
 */
public abstract class RunnableTask extends NodeTask {

  /** The result of a task whose findings are in its own fields, such as a look-up. */
  public static final Constant<Object> NOTHING = new Constant<>(Value.of(false));

  public final TaskEnvironment environment;

  private float nanos;
  private @Nullable Extras extras;

  /** What most tasks never need. The thread that runs the task writes it meanwhile. */
  private static final class Extras {
    @Nullable GraphNode id;
    int retried;
    boolean isShared;
    boolean hasWaitedForClaim;
    @Nullable LookupTask answeredBy;
    Basis basis = Basis.NONE;
    @Nullable Set<OutsideReads.Read> reads;

    /** The generation in which it first read the world, or 0. */
    int observedIn;

    /** What an {@link Observed} body has asked of its arguments, and the keys of such traces. */
    @Nullable List<OutsideReads.Read> ofArguments;

    List<Hash> tracesKeys = List.of();
  }

  public RunnableTask(
      TaskEnvironment environment, GraphNode node, @Nullable Application<?> call, int retried) {
    super(node, call);
    this.environment = environment;
    if (retried > 0 || node.id() != node) {
      extras().id = node.id();
      extras().retried = retried;
    }
  }

  private Extras extras() {
    if (extras == null) {
      extras = new Extras();
    }
    return extras;
  }

  @Override
  public final ComputationId id() {
    Extras own = extras;
    return own == null || own.id == null ? node : own.id;
  }

  @Override
  public final Hash key() {
    return new KeyHasher(environment.digest()).lastHash(call());
  }

  @Override
  public final int retried() {
    Extras own = extras;
    return own == null ? 0 : own.retried;
  }

  /** Whether it goes on with a try that had to wait for answers. */
  public boolean resumes() {
    return false;
  }

  /**
   * The answer of the shared cache for which it has given null. It is to be made ready again when
   * that has come.
   */
  public CompletableFuture<?> awaited() {
    throw new IllegalStateException(this + " does not wait for the shared cache");
  }

  /** Its body has run for so long, and now waits for answers. */
  public void addEarlierTime(long nanos) {}

  /** How often its body has been unwound to wait. */
  public int restarts() {
    return 0;
  }

  /** Whether {@code thrown} is the failure of one of its questions, which it has let pass. */
  public boolean inherits(Throwable thrown) {
    return false;
  }

  /** Whether what it gave rests on its key alone. */
  public final boolean isPure() {
    return !basis().isConditional();
  }

  /**
   * The stored result that its run should have given again: one that rests on nothing but reads
   * that still hold. It may read the store and the outside, and need not own the graph.
   */
  public final @Nullable Value storedResult() {
    if (!basis().isStorable() || basis().expiry != Basis.NEVER) {
      return null;
    }
    Memo.Entry entry = environment.memo().find(thunk(), key());
    if (entry == null || !environment.check().holdsNow(entry.basis())) {
      entry = sharedResult();
    }
    return entry != null && entry.thunk() instanceof Constant<?> stored ? stored.value() : null;
  }

  /** What the shared cache would have answered. This thread waits for it. */
  private Memo.@Nullable Entry sharedResult() {
    SharedResults shared = environment.memo().shared();
    if (shared == null || !shared.mayHave(thunk(), true, false)) {
      return null;
    }
    Set<OutsideReads.Read> own =
        Set.copyOf(Objects.requireNonNullElse(readsOfArguments(), List.of()));
    CacheSearch search = new CacheSearch(shared, this, key());
    for (CompletableFuture<?> step;
        (step = search.advance(environment.check()::holdsNow, own::contains)) != null; ) {
      step.join();
    }
    return search.found;
  }

  /** Says what its {@link Observed} body has read, here or on another machine. */
  public final void setReads(Observed.Reads reads) {
    if (!reads.isComplete()) {
      restOn(Basis.UNCACHED);
      return;
    }
    restOn(
        Basis.of(
            Set.of(), Basis.NEVER, environment.check().inParts(reads.sensor(), reads.outside())));
    List<OutsideReads.Read> asked = new ArrayList<>();
    reads
        .arguments()
        .forEach(
            (question, answer) ->
                asked.add(
                    new OutsideReads.Read(
                        OutsideReads.ARGUMENTS, question, Sensors.hashOf(answer))));
    extras().ofArguments = asked;
    extras().tracesKeys =
        CandidateResults.keysOf(call(), new KeyHasher(environment.digest()), environment.digest());
  }

  /** The bytes of what it has given or found, and perhaps of the content that this names. */
  public long bytesOf(Thunk<?> result, boolean withContent) {
    return result instanceof Constant<?> constant
        ? constant.value().size() + (withContent ? ValueSizes.contentBytes(constant.value()) : 0)
        : 0;
  }

  /**
   * Records how long it took. Call it before its outcome is delivered.
   *
   * @param isShared whether another machine had the result from running it for someone else
   */
  public final void setTime(long nanos, boolean isShared) {
    this.nanos = (float) nanos;
    if (isShared) {
      extras().isShared = true;
    }
  }

  @Override
  public final Thunk<?> run() throws Exception {
    return TaskRunner.runByHand(this);
  }

  /** Has the owner note that it reads the world, and returns the generation of the first time. */
  final int observe(TaskRunner.Owner owner) {
    if (extras().observedIn == 0) {
      extras().observedIn = owner.observe(this);
    }
    return extras().observedIn;
  }

  public final void restOn(Basis more) {
    if (!more.isNone()) {
      extras().basis = extras().basis.with(more);
    }
  }

  public final void noteRead(OutsideReads.Read read) {
    Extras own = extras();
    own.reads = own.reads != null ? own.reads : new LinkedHashSet<>();
    own.reads.add(read);
  }

  /** What its own run rests on. */
  public final Basis basis() {
    Extras own = extras;
    if (own != null && own.reads != null) {
      restOn(Basis.of(Set.of(), Basis.NEVER, new OutsideReads(own.reads, Set.of())));
      own.reads = null;
    }
    return own == null ? Basis.NONE : own.basis;
  }

  public final void passOnBasis() {
    Basis basis = basis();
    if (!basis.isNone()) {
      node.restOn(basis);
      node.extras().ranUncached |= !basis.isStorable();
    }
  }

  /**
   * The work, on any thread. It gives null if an asking body has been unwound, or if it has to wait
   * for a stage or for the shared cache.
   */
  public abstract @Nullable Thunk<?> perform(TaskRunner runner) throws Exception;

  /** A task that tries the same again. */
  public RunnableTask nextTry() {
    throw new IllegalArgumentException("only the task of an operator can be tried again");
  }

  public final long nanos() {
    return (long) nanos;
  }

  /** Whether another machine had the result from running it for someone else. */
  public final boolean isShared() {
    return extras != null && extras.isShared;
  }

  /** It has been started, and has had to wait for another process before its work could begin. */
  public final void noteWaitForClaim() {
    extras().hasWaitedForClaim = true;
  }

  public final boolean hasWaitedForClaim() {
    return extras != null && extras.hasWaitedForClaim;
  }

  /** The second look that has found its result in the store, if one has. */
  public final @Nullable LookupTask answeredBy() {
    return extras == null ? null : extras.answeredBy;
  }

  final void setAnsweredBy(LookupTask lookup) {
    extras().answeredBy = lookup;
  }

  /** Whether the graph's owner has been told that it reads the world. */
  public final boolean hasObserved() {
    return extras != null && extras.observedIn != 0;
  }

  /** What an {@link Observed} body has asked of its arguments; null unless it has reported all. */
  public final @Nullable List<OutsideReads.Read> readsOfArguments() {
    return extras().ofArguments;
  }

  /** The keys under which such a body's result is a candidate for other calls. */
  public final List<Hash> candidateKeys() {
    return extras().tracesKeys;
  }
}
