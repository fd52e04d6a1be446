package dev.thunkgraph.benchmarks;

import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.strategies.Engine;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;

/**
 * A root after one leaf changes, in turns with Skyframe. Each round adds 1 to another leaf, and
 * making the new source tree counts.
 */
final class ChangeBenchmark {
  /** Gives the source tree in which a leaf is 1 more than it was at first. */
  private interface Edit {
    Tree apply(Tree sources, int leaf);
  }

  /**
   * The rounds on a graph, and what they must give.
   *
   * @param path how many nodes a change runs again: those from the leaf to the root
   * @param answer the root's value before any change
   */
  private record Plan(int leaves, int nodes, int path, long answer, int warmUps, int rounds) {
    /** The multiples of a large prime reach every leaf once. */
    int leafOf(int round) {
      return (int) (round * 0x9E3779B1L % leaves);
    }

    long answerOf(int round) {
      return answer + round + 1;
    }

    long executed() {
      return nodes + (long) path * (warmUps + rounds);
    }
  }

  private final Engine engine;
  private final Peer peer;
  private final Function<Tree, Thunk<Long>> root;
  private Tree sources;

  private ChangeBenchmark(
      Engine engine, Peer peer, Function<Tree, Thunk<Long>> root, Tree sources) {
    this.engine = engine;
    this.peer = peer;
    this.root = root;
    this.sources = sources;
  }

  static void printTree(int bitsPerFolder) throws Exception {
    int depth = Integer.numberOfTrailingZeros(Shape.LEAVES);
    int size = Shape.TREE.size();
    long answer = Shape.TREE.answer();
    LeafFiles files = new LeafFiles(depth, bitsPerFolder);
    AskedSums sums = new AskedSums(Shape.TREE, files);
    Peer peer = Peer.skyframe();
    try (Engine engine = Engine.builder().threads(2).build()) {
      Tree empty = engine.content().putTree(Map.of());
      double[] cold =
          Rounds.medians(
              0,
              1,
              round -> Rounds.check(peer.evaluate(Shape.TREE), answer),
              round -> Rounds.check(engine.force(sums.root(empty)), answer));
      Row.speed(
              "a task of the tree, asking, leaves read files, " + files.title(),
              Figure.nanos(cold[1] / size),
              "Skyframe, no files",
              Figure.nanos(cold[0] / size))
          .print();
      new ChangeBenchmark(engine, peer, sums::root, empty)
          .print(
              "the tree after one leaf changes, " + files.title(),
              new Plan(Shape.LEAVES, size, depth + 1, answer, 10_000, 2_000),
              (sources, leaf) -> files.withLeaf(engine.content(), sources, leaf, 1));
    }
  }

  static void printFan() throws Exception {
    int leaves = AskedFan.LEAVES;
    long answer = leaves * (leaves - 1L) / 2;
    Peer peer = Peer.skyframe();
    try (Engine engine = Engine.builder().threads(2).build()) {
      Tree first = AskedFan.sources(engine.content());
      Rounds.check(peer.evaluateFan(leaves), answer);
      Rounds.check(engine.force(AskedFan.root(first)), answer);
      new ChangeBenchmark(engine, peer, AskedFan::root, first)
          .print(
              String.format(
                  Locale.ROOT,
                  "a root over %,d leaves after one changes, %s",
                  leaves,
                  AskedFan.FILES.title()),
              new Plan(leaves, leaves + 1, 2, answer, 400, 200),
              (sources, leaf) ->
                  AskedFan.FILES.withLeaf(engine.content(), sources, leaf, leaf + 1));
    }
  }

  private void print(String what, Plan plan, Edit edit) throws Exception {
    double[] nanos =
        Rounds.medians(
            plan.warmUps,
            plan.rounds,
            round -> Rounds.check(peer.changeLeaf(plan.leafOf(round), 1), plan.answerOf(round)),
            round -> {
              sources = edit.apply(sources, plan.leafOf(round));
              Rounds.check(engine.force(root.apply(sources)), plan.answerOf(round));
            });
    Rounds.check(peer.executed(), plan.executed());
    Rounds.check(engine.stats().executed(), plan.executed());
    Row.speed(what, Figure.nanos(nanos[1]), "Skyframe", Figure.nanos(nanos[0])).printWithTarget(2);
  }
}
