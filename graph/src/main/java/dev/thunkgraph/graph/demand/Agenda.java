package dev.thunkgraph.graph.demand;

import dev.thunkgraph.graph.ComputationState;
import dev.thunkgraph.graph.nodes.GraphNode;
import dev.thunkgraph.graph.nodes.NodeTask;
import dev.thunkgraph.graph.tasks.RunnableTask;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * A graph's two work queues: the computations that have yet to be opened, and the tasks that are
 * ready to be handed out. To <i>open</i> a computation is to look its thunk up, or else to put its
 * arguments in the graph.
 */
public final class Agenda {
  /**
   * Opening goes depth first. Once in so many times it takes the oldest, so that no arm or root
   * starves.
   */
  private static final int FAIRNESS = 1 << 10;

  /**
   * The same for a lone root with no race, where only a failure can be hidden behind endless work.
   * It counts tail calls and questions, since thunks as built are finite.
   */
  private static final int LONE_FAIRNESS = 1 << 17;

  private final ArrayDeque<GraphNode> unopened = new ArrayDeque<>();
  private final ArrayDeque<GraphNode> gathered = new ArrayDeque<>();
  private final ArrayDeque<RunnableTask> ready = new ArrayDeque<>();
  private final ArrayDeque<RunnableTask> cancelled = new ArrayDeque<>();
  final ConcurrencyLimits limits = new ConcurrencyLimits();
  private final Prefetcher prefetcher = new Prefetcher();
  private @Nullable GraphNode firstGathered;
  private int opened;
  private int rewirings;
  private int tasks;
  private int searches;

  /** Takes a new computation, which is queued by the next {@link #pushGathered}. */
  public void gather(GraphNode node) {
    if (firstGathered == null) {
      firstGathered = node;
    } else {
      gathered.push(node);
    }
  }

  /** Queues what has been gathered, so that the first is opened first. */
  public void pushGathered() {
    if (firstGathered != null) {
      while (!gathered.isEmpty()) {
        unopened.push(gathered.pop());
      }
      unopened.push(firstGathered);
      firstGathered = null;
    }
  }

  public void push(GraphNode node) {
    unopened.push(node);
  }

  /** A computation has made a tail call, or has asked. */
  public void onRewired() {
    rewirings = Math.min(LONE_FAIRNESS, rewirings + 1);
  }

  public boolean hasUnopened() {
    return !unopened.isEmpty();
  }

  /** The next computation in the queue. It may have been opened out of turn, or cancelled. */
  public @Nullable GraphNode pollUnopened(boolean hasCompetition) {
    boolean takesOldest = isTurnOfOldest(hasCompetition);
    opened++;
    if (takesOldest) {
      rewirings = 0;
      while (unopened.size() > 1 && isOpen(unopened.getLast())) {
        unopened.removeLast();
      }
    }
    GraphNode node = takesOldest ? unopened.pollLast() : unopened.pollFirst();
    if (node != null && node.is(GraphNode.PARTLY_OPEN)) {
      prefetcher.onTaken(unopened);
    }
    return node;
  }

  /** Whether the next to be opened is the oldest, so that none may go out of turn. */
  public boolean isTurnOfOldest(boolean hasCompetition) {
    return (hasCompetition && ((opened + 1) & (FAIRNESS - 1)) == 0) || rewirings >= LONE_FAIRNESS;
  }

  /** Keeps the queue from growing with computations that are opened out of turn. */
  public void passOver(GraphNode node) {
    opened++;
    while (!unopened.isEmpty() && (unopened.element() == node || isOpen(unopened.element()))) {
      unopened.pop();
    }
  }

  private static boolean isOpen(GraphNode node) {
    return node.state != ComputationState.UNOPENED && !node.is(GraphNode.PARTLY_OPEN);
  }

  /** Makes a task the current one of its computation, and ready. */
  public void offer(RunnableTask task, ComputationState state) {
    task.node.state = state;
    task.node.task = task;
    count(task, 1);
    if (ConcurrencyLimits.limitOf(task) == 0 || limits.admit(task)) {
      makeReady(task);
    } else {
      task.status = NodeTask.Status.THROTTLED;
    }
  }

  private void makeReady(RunnableTask task) {
    task.status = NodeTask.Status.READY;
    ready.add(task);
  }

  private void releaseLimit(NodeTask task) {
    if (ConcurrencyLimits.limitOf(task) != 0 && task.status != NodeTask.Status.WAITING) {
      limits.release((RunnableTask) task, this::makeReady);
    }
  }

  /** An asking task has to wait for its answers. */
  public void suspend(RunnableTask task) {
    releaseLimit(task);
    task.node.state = ComputationState.WAITING;
    task.status = NodeTask.Status.WAITING;
    count(task, -1);
  }

  public void end(NodeTask task) {
    releaseLimit(task);
    count(task, task.status == NodeTask.Status.WAITING ? 0 : -1);
    task.status = NodeTask.Status.OVER;
    task.node.task = null;
  }

  public void cancel(NodeTask task) {
    if (task.status == NodeTask.Status.RUNNING) {
      cancelled.add((RunnableTask) task);
    }
    end(task);
  }

  private void count(NodeTask task, int change) {
    tasks += change;
    searches += task.isSearch() ? change : 0;
  }

  public @Nullable RunnableTask pollReady() {
    return ready.isEmpty() ? null : ready.remove();
  }

  public @Nullable RunnableTask pollCancelled() {
    return cancelled.isEmpty() ? null : cancelled.remove();
  }

  /** Whether any task is ready or running. */
  public boolean hasTasks() {
    return tasks > 0;
  }

  /**
   * Whether a look-up or a key is pending, after which a thunk may turn out to need running work.
   */
  public boolean hasSearches() {
    return searches > 0;
  }
}
