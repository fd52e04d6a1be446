package dev.thunkgraph.graph.core;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.ComputationState;
import dev.thunkgraph.graph.CycleException;
import dev.thunkgraph.graph.asking.AskingTask;
import dev.thunkgraph.graph.asking.QuestionIndex;
import dev.thunkgraph.graph.nodes.Edge;
import dev.thunkgraph.graph.nodes.Generations;
import dev.thunkgraph.graph.nodes.GraphNode;
import dev.thunkgraph.graph.nodes.NodeFailure;
import dev.thunkgraph.hashing.Value;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Remembers the edges that were failed in order to break a cycle, until the graph has no root left.
 *
 * <p>An equal copy of a thunk on the cycle, such as a stored expansion makes, has a computation of
 * its own outside the cycle. It could then catch a failure that the original cannot, and give
 * another value. So the same edges of a copy are failed too.
 */
final class CutEdges {
  /**
   * One failed edge.
   *
   * @param edge the position of an argument, or the {@code Question} that was asked
   * @param limit the last generation that it holds for, or 0. That goes by what the members had
   *     seen of the world when it was cut, and not by what they see afterwards
   */
  record Cut(
      int limit, Application<?> thunk, Object edge, CycleException cycle, NodeFailure failure) {}

  private static final int LEVELS_HASHED = 2;
  private static final int ARGUMENTS_HASHED = 3;

  private final ListMultimap<Long, Cut> cuts = ArrayListMultimap.create();

  void add(GraphNode member, Edge edge, CycleException cycle, NodeFailure failure) {
    Object name = nameOf(member, edge);
    if (name != null) {
      Application<?> thunk = thunkOf(member);
      int limit = failure.basis.isLimited() ? member.limit() : 0;
      cuts.put(keyOf(thunk, name), new Cut(limit, thunk, name, cycle, failure));
    }
  }

  boolean isEmpty() {
    return cuts.isEmpty();
  }

  /** Has no cut so far hold for a generation after this one. */
  void limitTo(int generation) {
    for (Long key : cuts.keySet()) {
      cuts.get(key)
          .replaceAll(
              cut ->
                  cut.limit != 0
                      ? cut
                      : new Cut(generation, cut.thunk, cut.edge, cut.cycle, cut.failure));
    }
  }

  void clear() {
    cuts.clear();
  }

  /** The cut of this edge in an equal thunk, if there has been one. */
  @Nullable Cut find(GraphNode node, Edge edge) {
    NodeFailure own = edge.argument().failure();
    if (cuts.isEmpty()
        || node.state == ComputationState.LINKED
        || (own != null && !own.isCatchable())) {
      return null;
    }
    Object name = nameOf(node, edge);
    for (Cut cut : cuts.get(keyOf(thunkOf(node), name))) {
      if (cut.edge.equals(name)
          && Generations.holdsFor(cut.limit, node)
          && isSame(cut.thunk, thunkOf(node))) {
        return cut;
      }
    }
    return null;
  }

  private static Application<?> thunkOf(GraphNode node) {
    return node.task instanceof AskingTask asker ? asker.call() : node.thunk();
  }

  /** The position of a question depends on the traces that were tried before it. */
  private static @Nullable Object nameOf(GraphNode node, Edge edge) {
    return node.task instanceof AskingTask
        ? QuestionIndex.questionOf(edge.argument().key)
        : Integer.valueOf(edge.position);
  }

  private static long keyOf(Application<?> thunk, @Nullable Object edge) {
    long shape = 31 * hashOf(thunk, LEVELS_HASHED) + thunk.arity();
    return shape * 0x9E3779B97F4A7C15L + Objects.hashCode(edge);
  }

  private static long hashOf(Object argument, int levels) {
    if (!(argument instanceof Application<?> thunk)) {
      return ((Value) argument).quickHash();
    }
    long hash = thunk.operator().fingerprint().hash().word0();
    for (int i = 0; levels > 0 && i < Math.min(thunk.arity(), ARGUMENTS_HASHED); i++) {
      hash = 31 * hash + hashOf(thunk.at(i), levels - 1);
    }
    return hash;
  }

  private static boolean isSame(Application<?> first, Application<?> second) {
    Set<List<Application<?>>> seen = new HashSet<>();
    ArrayDeque<List<Application<?>>> pending = new ArrayDeque<>();
    for (List<Application<?>> pair = List.of(first, second); pair != null; pair = pending.poll()) {
      Application<?> one = pair.get(0);
      Application<?> other = pair.get(1);
      if (one == other || !seen.add(pair)) {
        continue;
      }
      if (!Convergence.hasSameOperator(one, other)) {
        return false;
      }
      for (int i = 0; i < one.arity(); i++) {
        if (one.at(i) instanceof Application<?> a && other.at(i) instanceof Application<?> b) {
          pending.push(List.of(a, b));
        } else if (!(one.at(i) instanceof Value a
            && other.at(i) instanceof Value b
            && a.isSameAs(b))) {
          return false;
        }
      }
    }
    return true;
  }
}
