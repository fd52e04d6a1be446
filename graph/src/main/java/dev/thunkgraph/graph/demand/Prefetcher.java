package dev.thunkgraph.graph.demand;

import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.nodes.GraphNode;
import dev.thunkgraph.hashing.Value;
import java.util.ArrayDeque;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/**
 * Reads what the next partly open computations are about to need. In a large graph, going from an
 * argument to its value is three misses of the processor's cache, each after the last. Made for
 * many arguments in one loop, the misses overlap.
 */
final class Prefetcher {
  private static final int AHEAD = 32;

  private final @Nullable Object[] found = new Object[AHEAD];
  private int due;

  /** Keeps the reads from being optimised away. */
  @SuppressWarnings("UnusedVariable")
  private int sum;

  /** Is told each time that a partly open computation is taken from the top of {@code stack}. */
  void onTaken(ArrayDeque<GraphNode> stack) {
    if (--due > 0 || stack.size() < AHEAD) {
      return;
    }
    due = AHEAD;
    Iterator<GraphNode> next = stack.iterator();
    for (int i = 0; i < AHEAD; i++) {
      found[i] = next.next().thunk;
    }
    for (int i = 0; i < AHEAD; i++) {
      found[i] =
          found[i] instanceof Application<?> thunk && !thunk.isList()
              ? thunk.at(thunk.arity() - 1)
              : null;
    }
    for (int i = 0; i < AHEAD; i++) {
      found[i] = found[i] instanceof Application<?> argument ? argument.node : null;
    }
    for (int i = 0; i < AHEAD; i++) {
      found[i] = found[i] instanceof GraphNode node ? node.value : null;
    }
    for (int i = 0; i < AHEAD; i++) {
      sum += found[i] instanceof Value value ? value.size() : 0;
      found[i] = null;
    }
  }
}
