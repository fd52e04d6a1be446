package dev.thunkgraph.graph;

import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** What a graph has yet to do: the computations to open, and the tasks to hand out. */
final class Agenda {
  /** Depth first keeps the graph small; taking the oldest this often is fair to arms and roots. */
  private static final int FAIRNESS = 1 << 10;

  /**
   * With no rivals, only a failure beside endless work is waiting to be found. Thunks as built come
   * to an end, so this counts tail calls and questions.
   */
  private static final int LONE_FAIRNESS = 1 << 17;

  private final ArrayDeque<Node> unopened = new ArrayDeque<>();
  private final ArrayDeque<Node> gathered = new ArrayDeque<>();
  private final ArrayDeque<Task> ready = new ArrayDeque<>();
  private final ArrayDeque<Task> cancelled = new ArrayDeque<>();
  private final Prefetcher prefetcher = new Prefetcher();
  private @Nullable Node firstGathered;
  private int opened;
  private int rewirings;
  private int tasks;
  private int searches;

  /** Takes a new computation, which is queued by the next {@link #pushGathered}. */
  void gather(Node node) {
    if (firstGathered == null) {
      firstGathered = node;
    } else {
      gathered.push(node);
    }
  }

  /** Queues what has been gathered, so that the first is opened first. */
  void pushGathered() {
    if (firstGathered != null) {
      while (!gathered.isEmpty()) {
        unopened.push(gathered.pop());
      }
      unopened.push(firstGathered);
      firstGathered = null;
    }
  }

  void push(Node node) {
    unopened.push(node);
  }

  /** A computation has made a tail call, or has asked. */
  void onRewired() {
    rewirings = Math.min(LONE_FAIRNESS, rewirings + 1);
  }

  boolean hasUnopened() {
    return !unopened.isEmpty();
  }

  /** The next computation in the queue. It may have been opened out of turn, or cancelled. */
  @Nullable Node pollUnopened(boolean hasRivals) {
    boolean takesOldest = isTurnOfOldest(hasRivals);
    opened++;
    if (takesOldest) {
      rewirings = 0;
      while (unopened.size() > 1 && isOpen(unopened.getLast())) {
        unopened.removeLast();
      }
    }
    Node node = takesOldest ? unopened.pollLast() : unopened.pollFirst();
    if (node != null && node.is(Node.PARTLY_OPEN)) {
      prefetcher.onTaken(unopened);
    }
    return node;
  }

  /** Whether the next to be opened is the oldest, so that none may go out of turn. */
  boolean isTurnOfOldest(boolean hasRivals) {
    return (hasRivals && ((opened + 1) & (FAIRNESS - 1)) == 0) || rewirings >= LONE_FAIRNESS;
  }

  /** Keeps the queue from growing with computations that are opened out of turn. */
  void passOver(Node node) {
    opened++;
    while (!unopened.isEmpty() && (unopened.element() == node || isOpen(unopened.element()))) {
      unopened.pop();
    }
  }

  private static boolean isOpen(Node node) {
    return node.state != State.UNOPENED && !node.is(Node.PARTLY_OPEN);
  }

  /** Makes a task the current one of its computation, and ready. */
  void offer(Task task, State state) {
    task.node.state = state;
    task.node.task = task;
    task.status = Task.Status.READY;
    count(task, 1);
    ready.add(task);
  }

  /** An asking task has to wait for its answers. */
  void suspend(Task task) {
    task.node.state = State.WAITING;
    task.status = Task.Status.WAITING;
    count(task, -1);
  }

  void end(Task task) {
    count(task, task.status == Task.Status.WAITING ? 0 : -1);
    task.status = Task.Status.OVER;
    task.node.task = null;
  }

  void cancel(Task task) {
    if (task.status == Task.Status.RUNNING) {
      cancelled.add(task);
    }
    end(task);
  }

  private void count(Task task, int change) {
    tasks += change;
    searches += task.isSearch() ? change : 0;
  }

  @Nullable Task pollReady() {
    return ready.isEmpty() ? null : ready.remove();
  }

  @Nullable Task pollCancelled() {
    return cancelled.isEmpty() ? null : cancelled.remove();
  }

  /** Whether any task is ready or running. */
  boolean hasTasks() {
    return tasks > 0;
  }

  /** Whether an answer is awaited after which some thunk may turn out to need running work. */
  boolean hasSearches() {
    return searches > 0;
  }
}
