package dev.thunkgraph.graph.demand;

import dev.thunkgraph.graph.nodes.ArmState;
import dev.thunkgraph.graph.nodes.Edge;
import dev.thunkgraph.graph.nodes.GraphNode;
import dev.thunkgraph.graph.nodes.NodeTask;
import dev.thunkgraph.graph.tasks.RunnableTask;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Searches for an arm of a race that has ready tasks but no thread, while the race's other arms
 * hold the threads and make no progress. The calls that a throttled task waits for count as tasks
 * of its arm.
 */
public final class StarvedArmSearch {
  private static final int SERVED = 1;
  private static final int SEARCHED = 2;

  private final List<GraphNode> marked = new ArrayList<>();
  private final ArrayDeque<GraphNode> pending = new ArrayDeque<>();
  private final Set<String> throttledOperators = new HashSet<>();
  private final ConcurrencyLimits limits;

  private StarvedArmSearch(ConcurrencyLimits limits) {
    this.limits = limits;
  }

  public static Optional<StarvedArm> findArm(
      Collection<? extends NodeTask> running, Agenda agenda) {
    StarvedArmSearch search = new StarvedArmSearch(agenda.limits);
    try {
      for (NodeTask task : running) {
        search.markServed(task.node);
      }
      List<RunnableTask> ready = new ArrayList<>();
      for (GraphNode node : List.copyOf(search.marked)) {
        if (isStuckRace(node)) {
          for (Edge arm = node.arguments; arm != null; arm = arm.nextArgument) {
            search.collectReady(arm, ready);
            if (!ready.isEmpty()) {
              return Optional.of(new StarvedArm(arm.argument().id(), ready));
            }
          }
        }
      }
      return Optional.empty();
    } finally {
      search.marked.forEach(node -> node.extras().mark = 0);
    }
  }

  /** Whether it is an undecided race of which no arm has finished since the last search. */
  private static boolean isStuckRace(GraphNode node) {
    ArmState arms = node.arms();
    if (arms == null || arms.isDecided) {
      return false;
    }
    boolean isStuck = arms.lastSeenWaiting == node.waiting;
    arms.lastSeenWaiting = node.waiting;
    return isStuck;
  }

  private void markServed(GraphNode from) {
    for (GraphNode node = from; node != null; node = pending.poll()) {
      if (mark(node, SERVED)) {
        for (Edge edge = node.dependants; edge != null; edge = edge.nextDependant) {
          if (edge.dependant != null) {
            pending.push(edge.dependant);
          }
        }
      }
    }
  }

  private void collectReady(Edge arm, List<RunnableTask> ready) {
    for (GraphNode node = arm.isDemanded() ? arm.argument() : null;
        node != null;
        node = pending.poll()) {
      if (mark(node, SEARCHED)) {
        NodeTask task = node.task;
        if (task != null && task.status == NodeTask.Status.READY) {
          ready.add((RunnableTask) task);
        } else if (task != null
            && task.status == NodeTask.Status.THROTTLED
            && throttledOperators.add(task.operator().name())) {
          limits.admittedOf(task.operator().name()).forEach(ahead -> pending.push(ahead.node));
        }
        for (Edge edge = node.arguments; edge != null; edge = edge.nextArgument) {
          if (edge.isDemanded()) {
            pending.push(edge.argument());
          }
        }
      }
    }
  }

  private boolean mark(GraphNode node, int mark) {
    if (node.extras().mark != 0) {
      return false;
    }
    node.extras().mark = mark;
    return marked.add(node);
  }
}
