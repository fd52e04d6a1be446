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
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** After an uncached run, two roots each have their own computation of one question. */
class OverlappingCyclesTest {
  private static final Operator1<Integer, Integer> SAMPLE =
      Operator.of("sample", (Integer n) -> n).uncached();

  @NotInput private final CompletableFuture<Boolean> isHeld = new CompletableFuture<>();
  @NotInput private final CompletableFuture<Boolean> mayGoOn = new CompletableFuture<>();
  @NotInput private final CompletableFuture<Boolean> hasLooked = new CompletableFuture<>();
  private final Asking<Integer, Integer> ring = Operator.asking("ring", this::ring).version("1");
  @NotInput private volatile int picked = 1;
  private final Operator1<Integer, Integer> pick =
      Operator.of("pick", (Integer n) -> picked).version("1");
  private final Asking<Integer, Integer> picking =
      Operator.asking("picking", this::picking).version("1");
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

  /** The later root makes sides 0 and 1 anew, since they have looked since, and shares side 2. */
  @Test
  void aCycleIsCaughtInTheSamePlacesWhenOnlySomeMembersRunAgain() {
    try (Engine engine = Engine.builder().threads(3).build()) {
      Tree nothing = engine.content().putTree(Map.<String, Tree>of());
      Computation<Integer> earlier = engine.submit(ring.call(nothing, 0));
      isHeld.join();
      hasLooked.join();

      List<Integer> later =
          engine.force(Thunk.all(List.of(ring.call(nothing, 0), ring.call(nothing, 1))));
      mayGoOn.complete(true);

      assertThat(later).containsExactly(0, 10);
      assertThat(earlier.future().join()).isZero();
    }
  }

  /** Side 1 asks for side 0, which asks for the side that is picked. */
  @Test
  void aCycleThatAForgottenResultLedToIsNotCaughtAgain() {
    try (Engine engine = Engine.builder().threads(3).build()) {
      Tree nothing = engine.content().putTree(Map.<String, Tree>of());
      Computation<Integer> unused = engine.submit(picking.call(nothing, 0));
      isHeld.join();
      assertThat(engine.force(picking.call(nothing, 1))).isZero();

      picked = 0;
      engine.forget(pick);
      int later = engine.force(picking.call(nothing, 1));
      mayGoOn.complete(true);

      assertThat(later).isEqualTo(1);
    }
  }

  @Test
  void whatAnEarlierRootMakesOfAForgottenCycleIsNotGivenToALaterOne() throws InterruptedException {
    Gate asked = new Gate("asked");
    Asking<Integer, Integer> both =
        Operator.asking(
                "both",
                (Context context, Integer n) ->
                    asked.pass(context.get(picking, 0) + context.get(picking, 1)))
            .version("1");
    try (Engine engine = Engine.builder().threads(3).build()) {
      Tree nothing = engine.content().putTree(Map.<String, Tree>of());
      Computation<Integer> unused = engine.submit(both.call(nothing, 0));
      isHeld.join();
      assertThat(engine.force(picking.call(nothing, 1))).isZero();
      picked = 0;
      engine.forget(pick);
      mayGoOn.complete(true);
      asked.awaitEntry();

      assertThat(engine.force(picking.call(nothing, 1))).isEqualTo(1);
    }
  }

  private int picking(Context context, int side) {
    int value = depthOf(context, picking, side == 0 ? context.get(pick.call(0)) : 0);
    if (side == 0 && isHeld.complete(true)) {
      mayGoOn.join();
    }
    return value;
  }

  /** Side 1 asks for side 0 only once the cycle is broken, and so gets its value. */
  private int ring(Context context, int side) {
    int value = depthOf(context, ring, (side + 1) % 3);
    if (side < 2) {
      context.get(SAMPLE.call(side));
    }
    if (side == 0 && isHeld.complete(true)) {
      mayGoOn.join();
    }
    if (side == 1) {
      hasLooked.complete(true);
      value += 10 * depthOf(context, ring, 0);
    }
    return value;
  }

  private int depth(Context context, int side) {
    context.get(SAMPLE.call(0));
    if (isHeld.complete(true)) {
      mayGoOn.join();
    }
    return depthOf(context, depth, 1 - side);
  }

  private static int depthOf(Context context, Asking<Integer, Integer> operator, int side) {
    try {
      return 1 + context.get(operator, side);
    } catch (CycleException cycle) {
      return 0;
    }
  }
}
