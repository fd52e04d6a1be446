package dev.thunkgraph.benchmarks;

import dev.thunkgraph.graph.Asking;
import dev.thunkgraph.graph.Content;
import dev.thunkgraph.graph.Context;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.hashing.Tree;
import java.util.Map;
import java.util.stream.IntStream;

/** One root that asks for all of its leaves at once, and sums the numbers in their files. */
final class AskedFan {
  static final int LEAVES = 10_000;
  static final LeafFiles FILES = new LeafFiles(16, 4);

  private static final Asking<Integer, Long> LEAF = Operator.asking("leaf", AskedFan::leaf);
  private static final Asking<Integer, Long> SUM = Operator.asking("sum", AskedFan::sum);

  private AskedFan() {}

  static Thunk<Long> root(Tree sources) {
    return SUM.call(sources, LEAVES);
  }

  /** The source tree in which each leaf's file holds the leaf's number. */
  static Tree sources(Content content) {
    Tree sources = content.putTree(Map.of());
    for (int leaf = 0; leaf < LEAVES; leaf++) {
      sources = FILES.withLeaf(content, sources, leaf, leaf);
    }
    return sources;
  }

  private static long leaf(Context context, int leaf) {
    return FILES.read(context, leaf);
  }

  private static long sum(Context context, int leaves) {
    long sum = 0;
    for (long value : context.getAll(LEAF, IntStream.range(0, leaves).boxed().toList())) {
      sum += value;
    }
    return sum;
  }
}
