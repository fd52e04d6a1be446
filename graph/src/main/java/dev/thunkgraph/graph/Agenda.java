package dev.thunkgraph.graph;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a graph has yet to do: the computations to open, and the tasks to hand out. */
final class Agenda {
  /** Depth first keeps the graph small; taking the oldest this often is fair to arms and roots. */
  private static final int FAIRNESS = 1 << 10;

  /** With no rivals, only a failure beside an endless expansion is waiting to be found. */
  private static final int LONE_FAIRNESS = 1 << 17;

  private final ArrayDeque<Node> unopened = new ArrayDeque<>();
  private final List<Node> gathered = new ArrayList<>();
  private final ArrayDeque<Task> ready = new ArrayDeque<>();
  private int opened;
  private int tasks;

  /** Takes a new computation, which is queued by the next {@link #pushGathered}. */
  void gather(Node node) {
    gathered.add(node);
  }

  /** Queues what has been gathered, so that the first is opened first, or else the last. */
  void pushGathered(boolean lastFirst) {
    for (int i = 0, count = gathered.size(); i < count; i++) {
      unopened.push(gathered.get(lastFirst ? i : count - 1 - i));
    }
    gathered.clear();
  }

  boolean hasUnopened() {
    return !unopened.isEmpty();
  }

  /** The next computation in the queue. It may have been opened out of turn, or cancelled. */
  @Nullable Node pollUnopened(boolean hasRivals) {
    int period = hasRivals ? FAIRNESS : LONE_FAIRNESS;
    return (++opened & (period - 1)) == 0 ? unopened.pollLast() : unopened.pollFirst();
  }

  /** Keeps the queue from growing with computations that are opened out of turn. */
  void passOver(Node node) {
    while (!unopened.isEmpty()
        && (unopened.peek() == node || unopened.peek().state != State.UNOPENED)) {
      unopened.pop();
    }
  }

  void offer(Task task) {
    task.node.state = State.READY;
    task.node.task = task;
    tasks++;
    ready.add(task);
  }

  @Nullable Task pollReady() {
    return ready.poll();
  }

  void endTask(Node node) {
    node.task = null;
    node.state = State.WAITING;
    tasks--;
  }

  /** Whether any task is ready or running. */
  boolean hasTasks() {
    return tasks > 0;
  }
}
