package dev.thunkgraph.strategies;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.Asking;
import dev.thunkgraph.graph.ComputationId;
import dev.thunkgraph.graph.Content;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator3;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Not every shortcut is stored, but unchanged work of any size costs few look-ups. */
class ShortcutTest {
  static final Operator3<Long, Long, Long, Long> MIX =
      Operator.of("mix", (Long i, Long a, Long b) -> i + 31 * a + b);

  @TempDir Path store;

  /** Each node needs the one before it, and an earlier one. */
  private static List<Thunk<Long>> web() {
    List<Thunk<Long>> nodes = new ArrayList<>(List.of(Thunk.value(1L)));
    Random random = new Random(1);
    for (int i = 1; i < 20_000; i++) {
      nodes.add(MIX.apply(Thunk.value((long) i), nodes.get(i - 1), nodes.get(random.nextInt(i))));
    }
    return nodes;
  }

  @Test
  void anyPartOfAStoredGraphCostsABoundedNumberOfLookUps() {
    try (Engine engine = Engine.open(store)) {
      engine.force(web().get(19_999));
    }
    for (int part = 19_990; part > 0; part -= 1_999) {
      try (Engine engine = Engine.open(store)) {
        engine.force(web().get(part));
        assertThat(engine.stats().executed()).isZero();
        assertThat(engine.stats().lookups()).isBetween(1L, 2 * 64L);
      }
    }
  }

  @Test
  void anEmptyStoreIsNotAsked() {
    try (Engine engine = Engine.open(store)) {
      engine.force(web().get(19_999));
      assertThat(engine.stats().lookups()).isZero();
    }
  }

  @Test
  void anEditBeneathAWideRootTouchesOnlyItsOwnQuestion() {
    Runs touched = new Runs();
    Listener listener =
        new Listener() {
          @Override
          public void added(ComputationId id, Application<?> thunk) {
            touched.note(thunk.toString(), id);
          }
        };
    Asking<String, Integer> size =
        Operator.asking("size", (context, path) -> context.readText(path).orElseThrow().length());
    Asking<String, Integer> total =
        Operator.asking(
            "total",
            (context, path) ->
                context.getAll(size, context.list(path).orElseThrow()).stream()
                    .reduce(0, Integer::sum));
    try (Engine engine = Engine.builder().store(store).listener(listener).build()) {
      Content content = engine.content();
      Map<String, TreeEntry> files = new HashMap<>();
      for (int i = 0; i < 500; i++) {
        files.put("f" + i, new TreeEntry.File(content.putText("x"), false));
      }
      engine.force(total.call(content.putTree(files), ""));
      touched.take();
      files.put("f7", new TreeEntry.File(content.putText("xyz"), false));
      assertThat(engine.force(total.call(content.putTree(files), ""))).isEqualTo(502);
      assertThat(touched.take()).containsExactly("total(\"\")", "size(\"f7\")");
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {Long.MAX_VALUE, 100_000})
  void aWideRootInMemoryFollowsEachEditWhateverItHasForgotten(long maxSize) {
    Asking<Integer, Integer> size =
        Operator.asking("size", (context, i) -> context.readText("f" + i).orElse("").length());
    Asking<Integer, List<Integer>> sizes =
        Operator.asking(
            "sizes", (context, n) -> context.getAll(size, IntStream.range(0, n).boxed().toList()));
    List<Integer> expected = new ArrayList<>(Collections.nCopies(100, 0));
    Map<String, TreeEntry> files = new HashMap<>();
    Random random = new Random(1);
    try (Engine engine = Engine.builder().maxSize(maxSize).build()) {
      for (int round = 0; round < 300; round++) {
        int file = random.nextInt(4) * 33;
        expected.set(file, random.nextInt(3));
        Blob text = engine.content().putText("x".repeat(expected.get(file)));
        files.put("f" + file, new TreeEntry.File(text, false));
        Tree tree = engine.content().putTree(files);
        // Now and then an edit is seen by another root alone.
        if (random.nextInt(3) == 0) {
          assertThat(engine.force(size.call(tree, file))).isEqualTo(expected.get(file));
        } else {
          assertThat(engine.force(sizes.call(tree, 100))).isEqualTo(expected);
        }
      }
    }
  }
}
