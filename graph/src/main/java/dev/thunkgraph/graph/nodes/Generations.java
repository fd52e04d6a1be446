package dev.thunkgraph.graph.nodes;

import java.util.ArrayDeque;

/**
 * Stops a new root from reusing what an older root saw of the world: a failure, an uncached run,
 * the clock or an outside read.
 *
 * <p>Roots with no such observation between them are one <i>generation</i>, and share all work. A
 * computation that observes the world is <i>limited</i> to the current generation, and so is each
 * that waits for it. A later generation checks such a result if it can be checked, and otherwise
 * runs it again.
 */
public final class Generations {
  /**
   * {@code graph} identifies the graph that owns a node, since thunks are shared between graphs.
   */
  public record Generation(int number, ThunkNodes graph) {}

  private final ArrayDeque<GraphNode> pending = new ArrayDeque<>();
  private Generation current;
  private boolean hasObserved;

  public Generations(ThunkNodes graph) {
    current = new Generation(1, graph);
  }

  /** The generation of a root that is added now. */
  public Generation ofNewRoot() {
    if (hasObserved) {
      hasObserved = false;
      current = new Generation(current.number + 1, current.graph);
    }
    return current;
  }

  /** The node is about to observe the world, or has failed. Returns the current generation. */
  public int observe(GraphNode node) {
    limit(node, current.number);
    return endCurrent();
  }

  /** Has the next root begin a new generation. Returns the current one. */
  public int endCurrent() {
    hasObserved = true;
    return current.number;
  }

  public static boolean mayShare(GraphNode node, GraphNode dependant) {
    return holdsFor(node.limit(), dependant);
  }

  /** Whether a node may use what has this limit. */
  public static boolean holdsFor(int limit, GraphNode dependant) {
    return limit == 0 || limit >= dependant.generation.number;
  }

  /** Notes that a node has used what has this limit. */
  public void onUsed(GraphNode dependant, int limit) {
    if (limit != 0) {
      limit(dependant, limit);
    }
  }

  /** Notes that {@code dependant} now needs {@code argument}, which was in the graph already. */
  public void onShared(GraphNode dependant, GraphNode argument) {
    onUsed(dependant, argument.limit());
    if (argument.generation.number < dependant.generation.number) {
      raise(argument, dependant.generation);
    }
  }

  /** A node whose result turns out not to rest on what it has seen may be shared again. */
  public static void unlimit(GraphNode node) {
    if (node.extras != null && !node.extras.basis.isLimited()) {
      node.extras.limit = 0;
    }
  }

  private void limit(GraphNode from, int generation) {
    for (GraphNode node = from; node != null; node = pending.poll()) {
      if (node.limit() == 0 || node.limit() > generation) {
        node.extras().limit = generation;
        for (Edge edge = node.dependants; edge != null; edge = edge.nextDependant) {
          if (edge.dependant != null) {
            pending.push(edge.dependant);
          }
        }
      }
    }
  }

  private void raise(GraphNode from, Generation generation) {
    for (GraphNode node = from; node != null; node = pending.poll()) {
      if (node.generation.number < generation.number) {
        node.generation = generation;
        for (Edge edge = node.arguments; edge != null; edge = edge.nextArgument) {
          if (edge.isDemanded()) {
            pending.push(edge.argument());
          }
        }
      }
    }
  }
}
