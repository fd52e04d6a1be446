package dev.thunkgraph.benchmarks;

import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator1;
import dev.thunkgraph.graph.Operator2;
import dev.thunkgraph.graph.Operator3;
import dev.thunkgraph.graph.Thunk;
import java.util.function.IntUnaryOperator;

/** The shapes as thunks. */
final class Sums {
  static final Operator1<Long, Long> LEAF = Operator.of("leaf", (Long i) -> i);
  static final Operator2<Long, Long, Long> ADD = Operator.of("add", (Long i, Long a) -> i + a);
  static final Operator3<Long, Long, Long, Long> ADD_TWO =
      Operator.of("addTwo", (Long i, Long a, Long b) -> i + a + b);

  /** A root that makes a whole shape when it runs. */
  static final Operator1<Shape, Long> EXPAND = Operator.expanding("expand", Sums::build);

  private Sums() {}

  static Thunk<Long> build(Shape shape) {
    return buildOn(shape, LEAF);
  }

  static Thunk<Long> buildOn(Shape shape, Operator1<Long, Long> leaf) {
    return construct(shape, leaf, step -> step, 0);
  }

  /** The same thunk as {@link #build} gives, with its nodes constructed in another order. */
  static Thunk<Long> buildInOrder(Shape shape, int[] order) {
    return construct(shape, LEAF, step -> order[step], 0);
  }

  /** Other thunks of the same shape: each node adds {@code firstIndex} more than its number. */
  static Thunk<Long> buildFrom(Shape shape, long firstIndex) {
    return construct(shape, LEAF, step -> step, firstIndex);
  }

  private static Thunk<Long> construct(
      Shape shape, Operator1<Long, Long> leaf, IntUnaryOperator order, long firstIndex) {
    @SuppressWarnings("unchecked") // The array does not leave this method.
    Thunk<Long>[] nodes = (Thunk<Long>[]) new Thunk<?>[shape.size()];
    for (int step = 0; step < shape.size(); step++) {
      int node = order.applyAsInt(step);
      int first = shape.firstInput(node);
      int second = shape.secondInput(node);
      long index = firstIndex + node;
      if (first == Shape.NONE) {
        nodes[node] = leaf.call(index);
      } else if (second == Shape.NONE) {
        nodes[node] = ADD.apply(Thunk.value(index), nodes[first]);
      } else {
        nodes[node] = ADD_TWO.apply(Thunk.value(index), nodes[first], nodes[second]);
      }
    }
    return nodes[shape.size() - 1];
  }
}
