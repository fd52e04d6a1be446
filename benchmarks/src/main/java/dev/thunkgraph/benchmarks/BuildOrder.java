package dev.thunkgraph.benchmarks;

import java.util.stream.IntStream;

/** Orders in which to construct a shape's nodes, other than by number. Inputs always come first. */
final class BuildOrder {
  private BuildOrder() {}

  /** Of a wavefront, whose numbers go by rows. */
  static int[] byColumns() {
    return IntStream.range(0, Shape.SIDE * Shape.SIDE)
        .map(step -> step % Shape.SIDE * Shape.SIDE + step / Shape.SIDE)
        .toArray();
  }

  /** Of the tree, whose numbers go by levels: the order in which a recursion would finish them. */
  static int[] depthFirst() {
    IntStream.Builder order = IntStream.builder();
    visit(Shape.TREE.size() - 1, order);
    return order.build().toArray();
  }

  private static void visit(int node, IntStream.Builder order) {
    if (node != Shape.NONE) {
      visit(Shape.TREE.firstInput(node), order);
      visit(Shape.TREE.secondInput(node), order);
      order.add(node);
    }
  }
}
