package dev.thunkgraph.graph;

import dev.thunkgraph.graph.asking.AskingTask;
import dev.thunkgraph.graph.core.Forgetting;
import dev.thunkgraph.graph.core.OutcomeCounts;
import dev.thunkgraph.graph.core.Reducer;
import dev.thunkgraph.graph.core.ReductionPolicy;
import dev.thunkgraph.graph.core.RetentionLimits;
import dev.thunkgraph.graph.demand.RemainingPaths;
import dev.thunkgraph.graph.demand.StarvedArm;
import dev.thunkgraph.graph.demand.StarvedArmSearch;
import dev.thunkgraph.graph.memo.Memo;
import dev.thunkgraph.graph.nodes.Edge;
import dev.thunkgraph.graph.nodes.GraphNode;
import dev.thunkgraph.graph.nodes.NodeTask;
import dev.thunkgraph.graph.tasks.RunnableTask;
import dev.thunkgraph.graph.tasks.StateCheck;
import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Value;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Computations on their way to values, as a state machine that waits for nothing. It has one owner
 * at a time. All that could take long is a {@link Task}, which the owner has run anywhere, and
 * whose outcome it delivers in any order: an operator, a decider, a digest, a look-up.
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
 *   <li>An id names one computation through every {@link Rewrite}. Edges hold ids, never hashes.
 *   <li>{@link #hash} gives what an eager rehash would, whenever it is asked.
 *   <li>A rewrite costs in proportion to the edges that it touches, and works out no digest.
 *   <li>A computation that comes to be equal to another becomes a link to it. So a call runs once,
 *       unless it is uncached, has expired, or has read something that has since changed.
 *   <li>Without races, order changes no result. No root sees a failure that is older than itself.
 *   <li>While a root is unfinished, {@link #next} has a task, or one is running.
 *   <li>Work starts only while a root demands it, and is cancelled when none does.
 *   <li>Only the current task of a computation can change it.
 *   <li>What is {@linkplain Rewrite.Memoized memoized} is true for as long as its basis holds.
 * </ol>
 */
public final class ExecutionGraph {

  private final Reducer reducer;

  /** A graph that keeps its results itself, and ends computations as early as it can. */
  public ExecutionGraph() {
    this(Digest.SHA256, (operator, failed) -> true, Memo.NONE, System::currentTimeMillis, null);
  }

  /**
   * A graph that looks results up in {@code memo}.
   *
   * @param clock epoch milliseconds, by which results expire
   * @param rewrites is given each rewrite as it is applied, and must neither wait nor call the
   *     graph
   */
  public ExecutionGraph(
      Digest digest,
      ReductionPolicy policy,
      Memo memo,
      LongSupplier clock,
      @Nullable Consumer<Rewrite> rewrites) {
    reducer = new Reducer(digest, policy, memo, clock, rewrites);
  }

  /** Leaves out {@link Rewrite.Started} and {@link Rewrite.Reduced}, which no store needs. */
  public void omitProgress() {
    reducer.rewriter.emitsProgress = false;
  }

  // Roots.

  /** Adds a root under a new id. It is demanded until it finishes or is released. */
  public ComputationId add(Thunk<?> thunk) {
    return reducer.addRoot(thunk, null);
  }

  /**
   * Stops demanding a root, which goes on only if another needs it. If it has finished, its id need
   * no longer keep a large value.
   */
  public void release(ComputationId root) {
    reducer.releaseRoot((GraphNode) root);
  }

  /** Starts a finished root again from {@code thunk}, and asks the memo anew for all results. */
  public void rewind(ComputationId root, Thunk<?> thunk) {
    if (!state(root).isFinished()) {
      throw new IllegalStateException("only a finished computation can be rewound");
    }
    reducer.retention.evictAll();
    reducer.addRoot(thunk, (GraphNode) root);
  }

  /** A root that has ended, with a value or a failure, since the last call. */
  public @Nullable ComputationId pollFinished() {
    return reducer.roots.pollFinished();
  }

  /** Whether {@link #pollFinished} has a root. */
  public boolean hasFinished() {
    return reducer.roots.hasFinished();
  }

  // Tasks.

  /**
   * Starts the task of an operator, if there is one or can be one before the running tasks end. It
   * runs the other kinds of task itself.
   */
  public Optional<Task> next() {
    while (true) {
      Task task = pollReady();
      if (task == null) {
        if (!open() && (hasTasks() || !mayHaveCycle() || !breakCycles())) {
          return Optional.empty();
        }
      } else if (start(task)) {
        if (task.kind() == Task.Kind.RUN) {
          return Optional.of(task);
        }
        runHere(task);
      }
    }
  }

  private void runHere(Task task) {
    Thunk<?> result;
    try {
      result = task.run();
    } catch (Exception e) {
      fail(task, e);
      return;
    }
    reduce(task, result);
  }

  /**
   * Takes what {@link Task#run} gave: a value, as a {@link Constant}, or a thunk to go on with.
   *
   * @return false, with nothing changed, if the task is not running any more
   */
  public boolean reduce(Task task, Thunk<?> result) {
    if (!isRunning(task)) {
      return false;
    }
    reducer.reduce((RunnableTask) task, result);
    return true;
  }

  /** The task threw. The result is as that of {@link #reduce}. */
  public boolean fail(Task task, Throwable thrown) {
    if (!isRunning(task)) {
      return false;
    }
    reducer.fail((RunnableTask) task, thrown, true);
    return true;
  }

  /** As {@link #fail}, but no {@code attempt} or race can catch it: it reaches the roots. */
  public boolean abort(Task task, Throwable thrown) {
    if (!isRunning(task)) {
      return false;
    }
    reducer.fail((RunnableTask) task, thrown, false);
    return true;
  }

  /** Replaces a running task with a ready one. The result is as that of {@link #reduce}. */
  public boolean retry(Task task) {
    if (!isRunning(task)) {
      return false;
    }
    reducer.retry((RunnableTask) task);
    return true;
  }

  /**
   * An asking task has questions. Unless all have answers already, it stops running, and is ready
   * again once they have. The result is as that of {@link #reduce}.
   */
  public boolean ask(Task task) {
    if (!isRunning(task)) {
      return false;
    }
    reducer.asking.ask((AskingTask) task);
    return true;
  }

  /**
   * A task is about to read the world, which no later root may then take on trust.
   *
   * @return the generation of all roots so far; 0 if the task is not running any more
   */
  public int observe(Task task) {
    return isRunning(task) ? reducer.generations.observe(((NodeTask) task).node) : 0;
  }

  // The steps of next(), for an owner that picks the order itself.

  /**
   * Looks one thunk up, or else puts its arguments in the graph. That goes depth first.
   *
   * @return false if every computation is open
   */
  public boolean open() {
    return reducer.open();
  }

  public boolean hasUnopened() {
    return reducer.agenda.hasUnopened();
  }

  /** Demands an arm that the policy has deferred, unless that race is over. */
  public void openArm(ComputationId id, Application<?> race, int arm) {
    reducer.openArm(nodeOf(id), race, arm);
  }

  /** Opens the questions that a task waits for, and gives the ready task of each, once. */
  public @Nullable RunnableTask nextQuestionTask(Task asker) {
    return reducer.asking.nextQuestionTask((AskingTask) asker);
  }

  /** A task that has become ready since the last call. */
  public @Nullable RunnableTask pollReady() {
    return reducer.agenda.pollReady();
  }

  /** A running task that no root needs any more, since the last call. */
  public @Nullable RunnableTask pollCancelled() {
    return reducer.agenda.pollCancelled();
  }

  /** Marks a task as running; false if it has started already, or is no longer demanded. */
  public boolean start(Task task) {
    if (!isReady(task)) {
      return false;
    }
    reducer.start((RunnableTask) task);
    return true;
  }

  /** Makes a running task ready again, for an owner that has found it cannot run it after all. */
  public boolean putBack(Task task) {
    if (!isRunning(task)) {
      return false;
    }
    reducer.putBack((RunnableTask) task);
    return true;
  }

  public boolean isReady(Task task) {
    return ((NodeTask) task).status == NodeTask.Status.READY;
  }

  public boolean isRunning(Task task) {
    return ((NodeTask) task).status == NodeTask.Status.RUNNING;
  }

  /**
   * Whether it will be ready later: once its questions have answers, and its operator's limit on
   * concurrency admits it.
   */
  public boolean isWaiting(Task task) {
    NodeTask.Status status = ((NodeTask) task).status;
    return status == NodeTask.Status.WAITING || status == NodeTask.Status.THROTTLED;
  }

  /** Whether any task is ready or running. */
  public boolean hasTasks() {
    return reducer.agenda.hasTasks();
  }

  /** Whether {@link #breakCycles} could find anything. */
  public boolean mayHaveCycle() {
    return reducer.demand.mayHaveCycle();
  }

  /**
   * Fails each cycle of which no member can still finish, and cancels each that no root needs. It
   * takes time in proportion to the unfinished computations.
   *
   * @return whether anything changed
   */
  public boolean breakCycles() {
    return reducer.breakCycles();
  }

  // Memory.

  public void setRetention(RetentionLimits limits) {
    reducer.retention.setLimits(limits);
  }

  /** Evicts the finished work that is over the limits, as far as the memo has it. */
  public void trim() {
    reducer.retention.trim();
  }

  /** The owner runs what this returns once the memo has all the rewrites so far. */
  public Runnable whenSaved() {
    return reducer.retention.mark();
  }

  /** What whoever saves the graph's results must ask first. It needs no ownership. */
  public StateCheck stateCheck() {
    return reducer.state;
  }

  /** Leaves all finished work to the memo, as far as that has it. */
  public void evictFinished() {
    reducer.retention.evictSaved();
  }

  /** Evicts all finished work, since the memo may have failed to take some. */
  public void evictAll() {
    reducer.retention.evictAll();
  }

  /** Evicts every large result. The thunks that it has seen would otherwise keep those. */
  public void evictLarge() {
    reducer.retention.evictLarge();
  }

  /** The way to drop particular results. */
  public Forgetting forgetting() {
    return reducer.forgetting;
  }

  /** The bytes of the large values that wait for whatever is to consume them. */
  public long unconsumedBytes() {
    return reducer.held.heapBytes();
  }

  /** Likewise, of the blobs and trees that such values name. */
  public long unconsumedContent() {
    return reducer.held.contentBytes();
  }

  // Questions.

  public ComputationState state(ComputationId id) {
    return nodeOf(id).state;
  }

  public Optional<Value> value(ComputationId id) {
    return Optional.ofNullable(nodeOf(id).value);
  }

  public Optional<Failure> failure(ComputationId id) {
    return Optional.ofNullable(nodeOf(id).failure());
  }

  /** The current thunk, until the computation is done. */
  public Optional<Application<?>> thunk(ComputationId id) {
    return Optional.ofNullable(nodeOf(id).thunk);
  }

  /** The unfinished computations that it is waiting for. A link has one, its target. */
  public List<ComputationId> arguments(ComputationId id) {
    List<ComputationId> arguments = new ArrayList<>();
    for (Edge edge = nodeOf(id).arguments; edge != null; edge = edge.nextArgument) {
      if (edge.isDemanded()) {
        arguments.add(edge.argument().id());
      }
    }
    return arguments;
  }

  /**
   * The hash of the computation as it stands: of its value, of its link's target, or of its
   * operator on its arguments as they stand. A thunk that is unopened, may end early, has failed or
   * was cancelled has its hash as submitted, and so has an argument that has failed.
   *
   * @return empty if the hash would have to hold itself, because of a cycle, or if the graph has
   *     evicted the large value that it would be the hash of
   */
  public Optional<Hash> hash(ComputationId id) {
    return Optional.ofNullable(reducer.hashes.of(nodeOf(id)));
  }

  public OutcomeCounts counts() {
    return reducer.rewriter.counts();
  }

  /**
   * A number that no id of this graph has, for a {@linkplain
   * dev.thunkgraph.graph.live.LiveComputations live} one.
   */
  public long newNumber() {
    return reducer.newNumber();
  }

  /** The cost of a ready task and of the longest chain of computations that wait for it. */
  public long remainingPath(Task task, ToLongFunction<Application<?>> cost) {
    return new RemainingPaths(cost).of(((NodeTask) task).node);
  }

  /** Whether more than one root, or a race, competes for the workers. */
  public boolean hasCompetition() {
    return reducer.hasCompetition();
  }

  /** Whether a cycle may be left that no root needs. */
  public boolean mayHaveUndemandedCycle() {
    return reducer.demand.hasSuspects();
  }

  /** Whether a short-circuiting computation is unfinished. */
  public boolean hasRace() {
    return reducer.outcomes.races > 0;
  }

  /**
   * An arm that has ready tasks and nothing running, in a race that has other arms running and has
   * had none finish since the last call. It takes time in proportion to what it searches.
   */
  public Optional<StarvedArm> starvedArm(Collection<RunnableTask> running) {
    return StarvedArmSearch.findArm(running, reducer.agenda);
  }

  private static GraphNode nodeOf(ComputationId id) {
    return ((GraphNode) id).current();
  }
}
