package dev.thunkgraph.graph;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One piece of work that a graph has handed out: as a rule, one execution of an operator on
 * resolved arguments. The graph takes its outcome only while it is the current task of its
 * computation, so a late or repeated outcome changes nothing.
 */
public sealed class Task permits AskingTask, Decision, Keying, Lookup {
  /** What a task is for. */
  public enum Kind {
    /** Runs an operator. */
    RUN,
    /** Shows a decider the arms that have finished. */
    DECIDE,
    /** Works out the key of a call whose arguments are too large to compare. */
    KEY,
    /** Asks the memo, or checks whether an earlier result still holds. */
    LOOK_UP
  }

  enum Status {
    READY,
    RUNNING,
    /** It has asked, and will be ready again once it has its answers. */
    WAITING,
    OVER
  }

  /** What the tasks give that keep their findings to themselves. */
  static final Constant<Object> NOTHING = new Constant<>(Value.of(false));

  final Reducer graph;
  final Node node;

  /** The operator on values; null if the arguments are not all values yet. */
  final @Nullable Application<?> call;

  Status status = Status.READY;

  private final Application<?> thunk;
  private float nanos;
  private @Nullable Extras extras;

  /** What most tasks never need. The thread that runs the task writes it meanwhile. */
  private static final class Extras {
    @Nullable Node id;
    int retried;
    boolean isShared;
    Basis basis = Basis.NONE;
    @Nullable Set<OutsideReads.Read> reads;

    /** The generation in which it first read the world, or 0. */
    int observedIn;

    /** What an {@link Observed} body has asked of its arguments, and the keys of such traces. */
    @Nullable List<OutsideReads.Read> ofArguments;

    List<Hash> tracesKeys = List.of();
  }

  Task(Reducer graph, Node node, @Nullable Application<?> call, int retried) {
    this.graph = graph;
    this.node = node;
    this.thunk = node.thunk();
    this.call = call;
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

  public Kind kind() {
    return Kind.RUN;
  }

  public final ComputationId id() {
    Extras own = extras;
    return own == null || own.id == null ? node : own.id;
  }

  /** The thunk as it was built, whose arguments may be other thunks. */
  public final Application<?> thunk() {
    return thunk;
  }

  public final Operator operator() {
    return thunk.operator();
  }

  /** The values that the operator is to run on. */
  public final List<Value> arguments() {
    Value[] values = new Value[call().arity()];
    Arrays.setAll(values, call()::valueAt);
    return List.of(values);
  }

  /** The hash of the thunk with its arguments resolved. */
  public final Hash key() {
    return new KeyHasher(graph.digest).lastHash(call());
  }

  /** How many tries came before this one. */
  public final int retried() {
    Extras own = extras;
    return own == null ? 0 : own.retried;
  }

  /** Whether it goes on with a try that had to wait for answers. */
  public boolean resumes() {
    return false;
  }

  /** How often its body has been unwound to wait. */
  public int restarts() {
    return 0;
  }

  /** Whether {@code thrown} is the failure of one of its questions, which it has let pass. */
  public boolean inherits(Throwable thrown) {
    return false;
  }

  /** Whether it is beneath an arm of a race. For the graph's owner. */
  public final boolean isInRace() {
    return node.is(Node.IN_RACE);
  }

  /** Whether large arguments are held for it. For the graph's owner. */
  public final boolean consumesLarge() {
    return node.extras != null && node.extras.held != null;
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
    Memo.Entry entry = graph.memo.find(thunk, key());
    return entry != null
            && entry.thunk() instanceof Constant<?> stored
            && graph.check.holdsNow(entry.basis())
        ? stored.value()
        : null;
  }

  /** Says what its {@link Observed} body has read, here or on another machine. */
  public final void setReads(Observed.Reads reads) {
    if (!reads.isComplete()) {
      restOn(Basis.UNCACHED);
      return;
    }
    restOn(Basis.of(Set.of(), Basis.NEVER, graph.check.inParts(reads.sensor(), reads.outside())));
    List<OutsideReads.Read> asked = new ArrayList<>();
    reads
        .arguments()
        .forEach(
            (question, answer) ->
                asked.add(
                    new OutsideReads.Read(Candidates.ARGUMENTS, question, Outside.hashOf(answer))));
    extras().ofArguments = asked;
    extras().tracesKeys = Candidates.keysOf(call(), new KeyHasher(graph.digest), graph.digest);
  }

  /** The bytes of what it has given or found, and perhaps of the content that this names. */
  public long bytesOf(Thunk<?> result, boolean withContent) {
    return result instanceof Constant<?> constant
        ? constant.value().size() + (withContent ? HeldResults.contentBytes(constant.value()) : 0)
        : 0;
  }

  /**
   * Says how it went, ahead of its outcome.
   *
   * @param isShared whether another machine had the result from running it for someone else
   */
  public final void setTime(long nanos, boolean isShared) {
    this.nanos = (float) nanos;
    if (isShared) {
      extras().isShared = true;
    }
  }

  /**
   * Does the work on this thread. An operator that asks, or that reads or creates content, needs a
   * {@link TaskRunner}; so does one that reads the {@link Outside}, unless this is the owner's
   * thread.
   *
   * @return what to give {@link ExecutionGraph#reduce}
   */
  public final Thunk<?> run() throws Exception {
    return TaskRunner.runByHand(this);
  }

  @Override
  public final String toString() {
    return (call != null ? call : thunk).toString();
  }

  final Application<?> call() {
    if (call == null) {
      throw new IllegalStateException("the arguments of " + thunk + " are not all values yet");
    }
    return call;
  }

  final boolean runsUsersCode() {
    return kind() == Kind.RUN || kind() == Kind.DECIDE;
  }

  /** Whether its answer may lead its computation to work that is in the graph already. */
  boolean isSearch() {
    return false;
  }

  /** Has the owner note that it reads the world, and returns the generation of the first time. */
  final int observe(TaskRunner.Owner owner) {
    if (extras().observedIn == 0) {
      extras().observedIn = owner.observe(this);
    }
    return extras().observedIn;
  }

  final void restOn(Basis more) {
    if (!more.isNone()) {
      extras().basis = extras().basis.with(more);
    }
  }

  final void noteRead(OutsideReads.Read read) {
    Extras own = extras();
    own.reads = own.reads != null ? own.reads : new LinkedHashSet<>();
    own.reads.add(read);
  }

  /** What its own run rests on. */
  final Basis basis() {
    Extras own = extras;
    if (own != null && own.reads != null) {
      restOn(Basis.of(Set.of(), Basis.NEVER, new OutsideReads(own.reads, Set.of())));
      own.reads = null;
    }
    return own == null ? Basis.NONE : own.basis;
  }

  /** The work, on any thread. It gives null if an asking body has been unwound. */
  @Nullable Thunk<?> perform(TaskRunner runner) throws Exception {
    return runner.prepared(TaskRunner.invoke(call()), graph.memo);
  }

  /** Changes the graph by the outcome. */
  void deliver(Thunk<?> result) {
    if (operator().body() instanceof Observed) {
      deliverReads(((Constant<?>) result).value());
    }
    passOnBasis();
    Shortcuts.onRan(node, (long) nanos);
    boolean isShared = extras != null && extras.isShared;
    graph.rewriter.apply(new Rewrite.Reduced(node.id(), thunk, result, (long) nanos, isShared));
    graph.become(node, result);
  }

  private void deliverReads(Value result) {
    Extras own = extras();
    if (own.observedIn == 0) {
      // It ran on another machine.
      graph.generations.observe(node);
    }
    if (own.ofArguments == null) {
      restOn(Basis.UNCACHED);
    } else if (basis().isStorable()) {
      for (Hash key : own.tracesKeys) {
        graph.candidates.add(this, key, result, own.ofArguments);
      }
    }
  }

  final void passOnBasis() {
    Basis basis = basis();
    if (!basis.isNone()) {
      node.restOn(basis);
      node.extras().ranUncached |= !basis.isStorable();
    }
  }

  Failure failure(Throwable thrown, boolean catchable) {
    return Failure.thrown(node, thrown, catchable);
  }

  Task nextTry() {
    if (kind() != Kind.RUN) {
      throw new IllegalArgumentException("only the task of an operator can be tried again");
    }
    return new Task(graph, node, call, retried() + 1);
  }
}
