package dev.thunkgraph.graph.demand;

import dev.thunkgraph.graph.ComputationState;
import dev.thunkgraph.graph.CycleException;
import dev.thunkgraph.graph.nodes.Edge;
import dev.thunkgraph.graph.nodes.GraphNode;
import dev.thunkgraph.graph.nodes.TailCalls;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One search for cycles among the demanded edges; tail calls, links and questions can close one. It
 * finds strongly connected components by Gabow's method, with no recursion.
 */
public final class CycleSearch {
  private static final int ASSIGNED = Integer.MAX_VALUE;

  /** The components that wait for nothing outside themselves, so that no member can finish. */
  public final List<List<GraphNode>> deadlocks = new ArrayList<>();

  /** The suspects, and the computations beneath them, that no root reaches. */
  public final List<GraphNode> unreached = new ArrayList<>();

  boolean foundAny;

  private final List<GraphNode> visited = new ArrayList<>();
  private final List<GraphNode> unassigned = new ArrayList<>();
  private final ArrayDeque<GraphNode> boundaries = new ArrayDeque<>();

  CycleSearch(Collection<GraphNode> roots, Collection<GraphNode> suspects) {
    for (GraphNode root : roots) {
      if (root.extras().mark == 0) {
        search(root);
      }
    }
    suspects.forEach(this::addIfUnreached);
    for (int i = 0; i < unreached.size(); i++) {
      for (Edge edge = unreached.get(i).arguments; edge != null; edge = edge.nextArgument) {
        if (edge.isDemanded()) {
          addIfUnreached(edge.argument());
        }
      }
    }
    for (GraphNode node : visited) {
      node.extras().mark = 0;
    }
  }

  private void addIfUnreached(GraphNode node) {
    if (node.extras().mark == 0 && !node.state.isFinished() && !node.is(GraphNode.EVICTED)) {
      node.extras().mark = ASSIGNED;
      visited.add(node);
      unreached.add(node);
    }
  }

  private void search(GraphNode root) {
    // The edges from the root to `node`. An unassigned node's mark is its place among those, from
    // 1.
    ArrayDeque<Edge> path = new ArrayDeque<>();
    GraphNode node = root;
    Edge edge = enter(root);
    while (true) {
      if (edge == null) {
        leave(node);
        Edge back = path.poll();
        if (back == null) {
          return;
        }
        node = path.isEmpty() ? root : path.element().argument();
        edge = back.nextArgument;
      } else if (edge.isDemanded() && edge.argument().extras().mark == 0) {
        path.push(edge);
        node = edge.argument();
        edge = enter(node);
      } else {
        while (edge.isDemanded()
            && boundaries.element().extras().mark > edge.argument().extras().mark) {
          boundaries.pop();
        }
        edge = edge.nextArgument;
      }
    }
  }

  private @Nullable Edge enter(GraphNode node) {
    visited.add(node);
    unassigned.add(node);
    node.extras().mark = unassigned.size();
    boundaries.push(node);
    return node.arguments;
  }

  private void leave(GraphNode node) {
    if (boundaries.peek() != node) {
      return;
    }
    boundaries.pop();
    List<GraphNode> component = unassigned.subList(node.extras().mark - 1, unassigned.size());
    boolean isCycle = false;
    boolean hasExit = false;
    for (GraphNode member : component) {
      hasExit |= member.hasWork();
      for (Edge edge = member.arguments; edge != null; edge = edge.nextArgument) {
        isCycle |= edge.isDemanded() && edge.argument().extras().mark != ASSIGNED;
        hasExit |= edge.isDemanded() && edge.argument().extras().mark == ASSIGNED;
      }
    }
    foundAny |= isCycle;
    if (isCycle && !hasExit) {
      deadlocks.add(new ArrayList<>(component));
    }
    for (GraphNode member : component) {
      member.extras().mark = ASSIGNED;
    }
    component.clear();
  }

  /**
   * One cycle through a deadlock. It starts at its least name, wherever the deadlock was entered.
   */
  public static CycleException describe(List<GraphNode> deadlock) {
    Set<GraphNode> walked = new LinkedHashSet<>();
    GraphNode node = deadlock.get(0);
    while (walked.add(node)) {
      node = firstDemanded(node);
    }
    List<String> names = new ArrayList<>();
    Set<GraphNode> around = new HashSet<>();
    for (; around.add(node); node = firstDemanded(node)) {
      TailCalls calls = node.tailCalls();
      if (calls != null && calls.first != null) {
        names.add(calls.first.toString());
      }
      if (node.state != ComputationState.LINKED) {
        names.add(node.thunk().toString());
      }
    }
    return closed(names);
  }

  /**
   * The cycle that a link from {@code node} to {@code target} would close.
   *
   * @param steps the node's own tail calls since it had the target's key
   */
  public static CycleException describeLoop(GraphNode node, GraphNode target, List<String> steps) {
    List<String> names = new ArrayList<>(steps);
    if (target != node || steps.isEmpty()) {
      GraphNode at = target;
      do {
        TailCalls calls = at.tailCalls();
        names.add(String.valueOf(calls != null ? calls.first : at.thunk));
        at = at == node ? target : firstDemanded(at);
      } while (at != target);
    }
    return closed(names);
  }

  private static CycleException closed(List<String> names) {
    Collections.rotate(names, -names.indexOf(Collections.min(names)));
    names.add(names.get(0));
    return new CycleException(names);
  }

  private static GraphNode firstDemanded(GraphNode node) {
    for (Edge edge = node.arguments; edge != null; edge = edge.nextArgument) {
      if (edge.isDemanded()) {
        return edge.argument();
      }
    }
    throw new AssertionError("each member of a deadlock waits for another");
  }
}
