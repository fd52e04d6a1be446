package dev.thunkgraph.strategies;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.graph.Asking;
import dev.thunkgraph.graph.Context;
import dev.thunkgraph.graph.CycleException;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator1;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.hashing.NotInput;
import dev.thunkgraph.hashing.Tree;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** After an uncached run, two roots each have their own computation of one question. */
class OverlappingCyclesTest {
  private static final Operator1<Integer, Integer> SAMPLE =
      Operator.of("sample", (Integer n) -> n).uncached();

  @NotInput private final CompletableFuture<Boolean> isHeld = new CompletableFuture<>();
  @NotInput private final CompletableFuture<Boolean> mayGoOn = new CompletableFuture<>();
  private final Asking<Integer, Integer> depth = Operator.asking("depth", this::depth).version("1");

  @Test
  void theEarlierRootCatchesTheCycleWhereTheLaterOneDid() {
    try (Engine engine = Engine.builder().threads(2).build()) {
      Thunk<Integer> root = depth.call(engine.content().putTree(Map.<String, Tree>of()), 0);
      Computation<Integer> earlier = engine.submit(root);
      isHeld.join();

      int later = engine.force(root);
      mayGoOn.complete(true);

      assertThat(earlier.future().join()).isEqualTo(later).isZero();
    }
  }

  private int depth(Context context, int side) {
    context.get(SAMPLE.call(0));
    if (isHeld.complete(true)) {
      mayGoOn.join();
    }
    try {
      return 1 + context.get(depth, 1 - side);
    } catch (CycleException cycle) {
      return 0;
    }
  }
}
