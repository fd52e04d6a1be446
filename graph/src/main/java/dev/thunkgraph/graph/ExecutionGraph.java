package dev.thunkgraph.graph;

import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Value;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Computations on their way to values, as a plain state machine: no threads, no I/O and no
 * recursion. It has one owner at a time, who may deliver outcomes in any order.
 *
 * <pre>{@code
 * ExecutionGraph graph = new ExecutionGraph();
 * ComputationId id = graph.add(FIB.call(10L));
 * for (Optional<Task> task = graph.next(); task.isPresent(); task = graph.next()) {
 *   graph.reduce(task.get(), task.get().run());
 * }
 * Value answer = graph.value(id).orElseThrow();
 * }</pre>
 *
 * <ol>
 *   <li>An id names one computation through every rewrite. Edges hold ids, never hashes.
 *   <li>A rewrite costs in proportion to the edges that it touches. It hashes a thunk when that
 *       enters the graph and when its last argument resolves, and no ancestor.
 *   <li>A computation that comes to have the hash of another becomes a link to it.
 *   <li>Work is offered only while a root demands it, and is cancelled when none does.
 *   <li>While a root is unfinished, {@link #next} has a task, or one is running.
 *   <li>Only the current task of a computation can change it.
 * </ol>
 */
public final class ExecutionGraph {

  /** Decides when a computation ends whose outcome no longer depends on its other arguments. */
  @FunctionalInterface
  public interface Policy {
    /**
     * True to end it now and stop demanding them; false to wait for them.
     *
     * @param failed whether the outcome is a failure
     */
    boolean endsEarly(Operator operator, boolean failed);
  }

  /** An arm of a race, and the ready tasks beneath it. */
  public record Arm(ComputationId id, List<Task> ready) {}

  private final Rewriter rewriter;
  private final RemainingPaths remainingPaths = new RemainingPaths();

  /** A graph that keeps its results itself, and ends computations as early as it can. */
  public ExecutionGraph() {
    this(Digest.SHA256, (operator, failed) -> true, Memo.NONE, new Observer() {});
  }

  public ExecutionGraph(Digest digest, Policy policy, Memo memo, Observer observer) {
    rewriter = new Rewriter(new KeyHasher(digest), policy, memo, observer);
  }

  /** Adds a root under a new id. It is demanded until it finishes or is released. */
  public ComputationId add(Thunk<?> thunk) {
    return rewriter.addRoot(thunk);
  }

  /** Stops demanding a root. It goes on only if another root needs it. */
  public void release(ComputationId root) {
    rewriter.releaseRoot((Node) root);
  }

  /** Starts a finished root again from {@code thunk}, and asks the memo anew for all results. */
  public void rewind(ComputationId root, Thunk<?> thunk) {
    rewriter.rewind((Node) root, thunk);
  }

  /** Starts a ready task, if there is one or can be one before the running tasks end. */
  public Optional<Task> next() {
    while (true) {
      Task task = pollReady();
      if (task != null && start(task)) {
        return Optional.of(task);
      }
      if (task == null && !open()) {
        if (rewriter.agenda.hasTasks() || !mayHaveRing() || !untangle()) {
          return Optional.empty();
        }
      }
    }
  }

  /**
   * The task gave a value, as a {@link Constant}, or a thunk to go on with.
   *
   * @return false, with nothing changed, if the task is not running any more
   */
  public boolean reduce(Task task, Thunk<?> result) {
    boolean isCurrent = isRunning(task);
    if (isCurrent) {
      rewriter.reduce(task, result);
    }
    return isCurrent;
  }

  /** The task threw. The result is as that of {@link #reduce}. */
  public boolean fail(Task task, Throwable thrown) {
    return fail(task, thrown, true);
  }

  /** As {@link #fail}, but no {@code attempt} or race can catch it: it reaches the roots. */
  public boolean abort(Task task, Throwable thrown) {
    return fail(task, thrown, false);
  }

  private boolean fail(Task task, Throwable thrown, boolean catchable) {
    boolean isCurrent = isRunning(task);
    if (isCurrent) {
      rewriter.fail(task, thrown, catchable);
    }
    return isCurrent;
  }

  /** Replaces a running task with a ready one. The result is as that of {@link #reduce}. */
  public boolean retry(Task task) {
    boolean isCurrent = isRunning(task);
    if (isCurrent) {
      rewriter.retry(task);
    }
    return isCurrent;
  }

  /**
   * An asking task has questions: each becomes an edge, and a new task goes on once all are
   * answered. The result is as that of {@link #reduce}.
   */
  public boolean ask(Task task) {
    boolean isCurrent = isRunning(task);
    if (isCurrent) {
      rewriter.ask(task);
    }
    return isCurrent;
  }

  // The steps of next(), for an owner that picks the order itself.

  /**
   * Looks one thunk up, or else puts its arguments in the graph. Opening as late as possible keeps
   * the graph small.
   *
   * @return false if every computation is open
   */
  public boolean open() {
    return rewriter.open();
  }

  public boolean hasUnopened() {
    return rewriter.hasUnopened();
  }

  /**
   * Says whether the owner is busy calling {@link #open}, so that work may be left to those calls.
   * Then a computation whose last argument has resolved may wait for others, to be looked up with
   * them, and {@link #untangle} need not open the graph. Both are faster if the graph is large.
   */
  public void setDriven(boolean driven) {
    rewriter.setDriven(driven);
  }

  /** A task that has become ready since the last call. */
  public @Nullable Task pollReady() {
    return rewriter.agenda.pollReady();
  }

  /** The computation's task, if it is ready. */
  public @Nullable Task readyTask(ComputationId id) {
    return state(id) == State.READY ? ((Node) id).task : null;
  }

  /** Opens what an asking computation waits for, and gives each ready task among that once. */
  public @Nullable Task nextQuestionTask(ComputationId id) {
    return rewriter.nextQuestionTask((Node) id);
  }

  /**
   * Gives the first ready task that a computation waits for at any depth, each time that it is
   * asked. It may give up, with null.
   */
  public Supplier<@Nullable Task> tasksBeneath(ComputationId id) {
    return rewriter.descents.from((Node) id);
  }

  public boolean isReady(Task task) {
    return task.node.task == task && task.node.state == State.READY;
  }

  public boolean isRunning(Task task) {
    return task.node.task == task && task.node.state == State.RUNNING;
  }

  /** Marks a task as running; false if it has started already, or is no longer demanded. */
  public boolean start(Task task) {
    boolean isReady = isReady(task);
    if (isReady) {
      task.node.state = State.RUNNING;
    }
    return isReady;
  }

  /** Makes a running task ready again, for an owner that has found it cannot run it after all. */
  public boolean putBack(Task task) {
    boolean isRunning = isRunning(task);
    if (isRunning) {
      task.node.state = State.READY;
    }
    return isRunning;
  }

  /** Whether any task is ready or running. */
  public boolean hasTasks() {
    return rewriter.agenda.hasTasks();
  }

  /** Whether {@link #untangle} could find anything. */
  public boolean mayHaveRing() {
    return rewriter.mayHaveRing();
  }

  /**
   * Fails each cycle of which no member can still finish, and cancels each that no root needs. It
   * takes time in proportion to the unfinished computations.
   *
   * @return whether anything changed
   */
  public boolean untangle() {
    return rewriter.untangle();
  }

  /** A root that has ended, with a value or a failure, since the last call. */
  public @Nullable ComputationId pollFinished() {
    return rewriter.roots.pollFinished();
  }

  /** The rewrites of live computations, whose snapshots go to {@code content}. */
  public LiveComputations live(Content content, LiveObserver observer) {
    return new LiveComputations(rewriter, content, observer);
  }

  /** Leaves all finished work to the memo, if that keeps results. */
  public void forgetFinished() {
    rewriter.forgetFinished();
  }

  // Questions.

  public State state(ComputationId id) {
    return ((Node) id).state;
  }

  public Optional<Value> value(ComputationId id) {
    return Optional.ofNullable(((Node) id).value);
  }

  public Optional<Failure> failure(ComputationId id) {
    Node.Extras extras = ((Node) id).extras;
    return Optional.ofNullable(extras == null ? null : extras.failure);
  }

  /** The current thunk, until the computation is done. */
  public Optional<Application<?>> thunk(ComputationId id) {
    return Optional.ofNullable(((Node) id).thunk);
  }

  /**
   * What a waiting computation has edges to, in order, or the one target of a link. An argument
   * that was a value from the start has an edge only if the operator may end early.
   */
  public List<ComputationId> arguments(ComputationId id) {
    List<ComputationId> arguments = new ArrayList<>();
    for (Edge edge = ((Node) id).arguments; edge != null; edge = edge.nextArgument) {
      arguments.add(edge.argument);
    }
    return arguments;
  }

  /**
   * The hash of the computation as it stands: of its value, of its link's target, or of its
   * operator on its arguments as they stand. A thunk that is unopened, may end early, has failed or
   * was cancelled has its hash as submitted.
   *
   * @return empty if the hash would have to hold itself, because of a cycle
   */
  public Optional<Hash> hash(ComputationId id) {
    return Optional.ofNullable(rewriter.hashes.of((Node) id));
  }

  /** How many hashes {@link #hash} has had to work out. */
  public long rehashed() {
    return rewriter.hashes.computed();
  }

  /** The cost of a ready task and of the longest chain of computations that wait for it. */
  public long remainingPath(Task task, ToLongFunction<Application<?>> cost) {
    return remainingPaths.of(task.node, cost);
  }

  public boolean hasSeveralRoots() {
    return rewriter.roots.hasSeveral();
  }

  /** Whether a short-circuiting computation is unfinished. */
  public boolean hasRace() {
    return rewriter.hasRace();
  }

  /**
   * An arm that has ready tasks and nothing running, in a race that has other arms running and has
   * had none finish since the last call. It takes time in proportion to what it searches.
   */
  public Optional<Arm> starvedArm(Collection<Task> running) {
    return Starvation.findArm(running);
  }
}
