package dev.thunkgraph.graph;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import dev.thunkgraph.hashing.Value;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The edges of the cycles that have been cut since the graph last had no root.
 *
 * <p>A copy of a member's thunk, such as a stored expansion makes, has a computation of its own.
 * That lies outside the cycle, and would catch what the member cannot. So its edges are cut alike.
 */
final class CutEdges {
  record Cut(
      Node member, Application<?> thunk, int position, CycleException cycle, Failure failure) {}

  private static final int LEVELS_HASHED = 2;
  private static final int ARGUMENTS_HASHED = 3;

  private final ListMultimap<Long, Cut> cuts = ArrayListMultimap.create();

  void add(Cut cut) {
    if (!(cut.member.task instanceof AskingTask)) {
      cuts.put(keyOf(cut.thunk, cut.position), cut);
    }
  }

  void clear() {
    cuts.clear();
  }

  /** The cut of this edge in an equal thunk, if there has been one. */
  @Nullable Cut find(Node node, Edge edge) {
    Failure own = edge.argument().failure();
    if (node.state == State.LINKED
        || node.task instanceof AskingTask
        || (own != null && !own.isCatchable())) {
      return null;
    }
    for (Cut cut : cuts.get(keyOf(node.thunk(), edge.position))) {
      if (cut.position == edge.position
          && Generations.mayShare(cut.member, node)
          && isSame(cut.thunk, node.thunk())) {
        return cut;
      }
    }
    return null;
  }

  private static long keyOf(Application<?> thunk, int position) {
    return (31 * hashOf(thunk, LEVELS_HASHED) + thunk.arity()) * 0x9E3779B97F4A7C15L + position;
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
      if (one.arity() != other.arity()
          || one.operator().kind() != other.operator().kind()
          || !one.operator().fingerprint().equals(other.operator().fingerprint())) {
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
