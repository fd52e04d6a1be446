package dev.thunkgraph.benchmarks;

import dev.thunkgraph.graph.Asking;
import dev.thunkgraph.graph.Context;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.hashing.Tree;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A shape as an asking operator. */
final class AskedSums {
  private final Shape shape;
  private final @Nullable LeafFiles files;
  private final Asking<Integer, Long> sum = Operator.asking("sum", this::sum);

  /** It reads nothing of its source tree. */
  AskedSums(Shape shape) {
    this(shape, null);
  }

  /** Each leaf looks for its own file, and adds the number in it. */
  AskedSums(Shape shape, @Nullable LeafFiles files) {
    this.shape = shape;
    this.files = files;
  }

  Thunk<Long> root(Tree sources) {
    return sum.call(sources, shape.size() - 1);
  }

  private long sum(Context context, int node) {
    int first = shape.firstInput(node);
    int second = shape.secondInput(node);
    if (first == Shape.NONE) {
      return files == null ? node : node + files.read(context, node);
    }
    if (second == Shape.NONE) {
      return node + context.get(sum, first);
    }
    List<Long> inputs = context.getAll(sum, List.of(first, second));
    return node + inputs.get(0) + inputs.get(1);
  }
}
