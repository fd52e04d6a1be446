package dev.thunkgraph.graph;

import java.util.ArrayDeque;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Finds the work that a waiting computation is held up by, depth first. Doing that work before any
 * other keeps the number of waiting computations small.
 *
 * <p>Each question pays for a few steps down, so descents that find nothing stay linear in all.
 */
final class Descents {
  private static final int STEPS_PER_QUESTION = 4;

  /** It ends a descent into a ring. */
  private static final int MAX_DEPTH = 1 << 16;

  private final Consumer<Node> open;
  private long steps;

  Descents(Consumer<Node> open) {
    this.open = open;
  }

  void onAsked(int questions) {
    steps += (long) STEPS_PER_QUESTION * questions;
  }

  /** Gives the next ready task each time, or null once it meets work that is running. */
  Supplier<@Nullable Task> from(Node node) {
    ArrayDeque<Edge> path = new ArrayDeque<>();
    if (node.arguments != null) {
      path.push(node.arguments);
    }
    return () -> next(path);
  }

  private @Nullable Task next(ArrayDeque<Edge> path) {
    while (!path.isEmpty() && steps > 0) {
      Edge edge = path.peek();
      Node node = edge.argument;
      if (!edge.isDemanded()) {
        path.pop();
        if (edge.nextArgument != null) {
          steps--;
          path.push(edge.nextArgument);
        }
      } else if (node.state == State.UNOPENED || node.isResolvable()) {
        steps--;
        open.accept(node);
      } else if (node.arguments != null && path.size() < MAX_DEPTH) {
        steps--;
        path.push(node.arguments);
      } else {
        return node.state == State.READY ? node.task : null;
      }
    }
    return null;
  }
}
