package dev.thunkgraph.reactors.plan;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/**
 * Applies one mutation's changes to one {@link ReactionPlan} incrementally, and detects cycles and
 * violations of the causality interface. Only vertices downstream of a change are updated. The
 * changes can be undone until they are committed.
 */
public final class PlanEdit {
  private final ReactionPlan plan;
  private final ArrayDeque<Runnable> undoing = new ArrayDeque<>(4);
  private final List<Vertex> unused = new ArrayList<>(0);
  private final List<ChildVertices> moved = new ArrayList<>(2);
  private final PriorityQueue<Vertex> stale =
      new PriorityQueue<>(4, (a, b) -> Long.compare(a.key, b.key));

  /** Why the changes so far must be refused, or null. */
  private @Nullable String objection;

  public PlanEdit(ReactionPlan plan) {
    this.plan = plan;
  }

  public @Nullable String objection() {
    return objection;
  }

  public void addChild(Member member) {
    ChildVertices childVertices = plan.addChild(member);
    childVertices.forEachVertex(plan::derive);
    noteMoved(childVertices);
    undoing.push(() -> removeChild(member));
  }

  /** Removes a child that has no wires. */
  public void removeChild(Member member) {
    plan.children[member.index].forEachVertex(plan::discard);
    plan.children[member.index] = null;
  }

  public void disconnect(Wire wire) {
    Vertex arrival = plan.unlink(wire);
    deriveFrom(plan.at(wire.to));
    if (arrival != null) {
      unused.add(arrival);
    }
    undoing.push(
        () -> {
          plan.link(wire, arrival);
          deriveFrom(plan.at(wire.to));
        });
  }

  /**
   * Adds a wire, unless it closes a cycle. All disconnections must come first, since each wire is
   * checked as it is added.
   */
  public void connect(Wire wire) {
    plan.checkUnwritten(wire);
    Vertex target = plan.at(wire.to);
    List<Vertex> cycle = wire.delay == null ? path(target, plan.at(wire.from)) : List.of();
    if (!cycle.isEmpty()) {
      List<String> ports = plan.cycleOf(cycle).ports();
      objection = "it would close the cycle " + String.join(" -> ", ports) + " -> " + ports.get(0);
      return;
    }
    Vertex arrival = plan.arrivalFor(wire);
    plan.link(wire, arrival);
    deriveFrom(target);
    undoing.push(
        () -> {
          plan.unlink(wire);
          deriveFrom(target);
          if (arrival != null) {
            plan.discard(arrival);
          }
        });
  }

  /**
   * A shortest path, or an empty list. Orders rise along a path, so the search skips vertices
   * beyond the target's order.
   */
  private static List<Vertex> path(Vertex from, Vertex to) {
    if (from.order() >= to.order() || to.before.isEmpty()) {
      return List.of();
    }
    Map<Vertex, Vertex> cameFrom = new HashMap<>();
    ArrayDeque<Vertex> pending = new ArrayDeque<>(4);
    for (Vertex at = from; at != null && !cameFrom.containsKey(to); at = pending.poll()) {
      for (Vertex next : at.after) {
        if (next.order() <= to.order() && cameFrom.putIfAbsent(next, at) == null) {
          pending.add(next);
        }
      }
    }
    if (!cameFrom.containsKey(to)) {
      return List.of();
    }
    List<Vertex> path = new ArrayList<>();
    for (Vertex at = to; at != null; at = cameFrom.get(at)) {
      path.add(at);
    }
    Collections.reverse(path);
    return path;
  }

  /**
   * Updates all that is downstream of a vertex. The old orders are still topological there, so each
   * vertex is updated once.
   */
  private void deriveFrom(Vertex first) {
    for (Vertex vertex = first; vertex != null; vertex = stale.poll()) {
      vertex.mark = 0;
      if (!plan.derive(vertex)) {
        continue;
      }
      if (vertex.kind == Vertex.CHILD_INPUT) {
        noteMoved(vertex.childVertices());
      } else if (vertex.kind == Vertex.OUTPUT) {
        checkInterface(vertex);
      }
      for (Vertex next : vertex.after) {
        if (next.mark == 0) {
          next.mark = 1;
          stale.add(next);
        }
      }
    }
  }

  private void checkInterface(Vertex output) {
    ClassLayout layout = plan.layout;
    int input =
        ChannelSets.firstOutside(output.inputs, layout.dependencies[output.slot - layout.inputs]);
    if (input >= 0 && objection == null) {
      objection =
          layout.nameOf(output.slot)
              + " would depend on "
              + layout.nameOf(input)
              + ", which exceeds the interface of "
              + layout.type;
    }
  }

  private void noteMoved(ChildVertices childVertices) {
    if (!childVertices.hasMoved) {
      childVertices.hasMoved = true;
      moved.add(childVertices);
    }
  }

  public void undo() {
    undoing.forEach(Runnable::run);
    moved.forEach(ChildVertices::project);
  }

  public void commit() {
    unused.forEach(plan::discard);
    moved.forEach(ChildVertices::project);
  }
}
