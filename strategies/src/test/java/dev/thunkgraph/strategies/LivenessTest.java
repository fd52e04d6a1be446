package dev.thunkgraph.strategies;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.Asking;
import dev.thunkgraph.graph.ComputationId;
import dev.thunkgraph.graph.Context;
import dev.thunkgraph.graph.CycleException;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator1;
import dev.thunkgraph.graph.Operator2;
import dev.thunkgraph.graph.ShortCircuit;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.hashing.Tree;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Nothing that a user's code does holds up other work, and nothing outlives the engine. */
class LivenessTest {
  static final Operator1<Integer, Integer> SAME = Operator.of("same", (Integer n) -> n);

  @TempDir Path store;
  final Gate gate = new Gate("gate");

  @Test
  void aSlowDeciderHoldsUpNoOtherRoot() throws Exception {
    ShortCircuit<Integer, Integer> slow =
        Operator.<Integer, Integer>shortCircuiting(
                "slow", arms -> (arm, n) -> Optional.of(Thunk.value(gate.pass(n))))
            .version("1");
    try (Engine engine = Engine.builder().threads(2).build()) {
      Computation<Integer> race = engine.submit(slow.apply(List.of(SAME.call(1))));
      gate.awaitEntry();
      assertThat(engine.force(SAME.apply(SAME.call(7)))).isEqualTo(7);
      gate.open();
      assertThat(race.future().get()).isEqualTo(1);
    }
  }

  @Test
  void aSlowListenerHoldsUpNoOperator() throws Exception {
    Listener slow =
        new Listener() {
          @Override
          public void added(ComputationId id, Application<?> thunk) {
            assertThatCode(() -> gate.pass(id)).doesNotThrowAnyException();
          }
        };
    Gate last = new Gate("last");
    Operator1<Integer, Integer> top = Operator.of("top", (Integer n) -> last.pass(n)).version("1");
    try (Engine engine = Engine.builder().listener(slow).build()) {
      Computation<Integer> root = engine.submit(top.apply(SAME.apply(SAME.call(1))));
      gate.awaitEntry();
      last.awaitEntry();
      last.open();
      gate.open();
      assertThat(root.future().get()).isEqualTo(1);
    }
  }

  @Test
  void aRootCanBeCancelledAfterItsFutureHasTimedOut() throws Exception {
    try (Engine engine = Engine.inMemory()) {
      Computation<String> root = engine.submit(gate.thunk());
      gate.awaitEntry();
      assertThatThrownBy(root.future().orTimeout(1, TimeUnit.NANOSECONDS)::join)
          .hasCauseInstanceOf(TimeoutException.class);
      assertThat(root.cancel()).isTrue();
      gate.awaitInterrupt();
      assertThat(root.cancel()).isFalse();
    }
  }

  @Test
  void closingLeavesNoThread() throws Exception {
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    try (Engine engine = Engine.builder().store(store).maxSize(1 << 20).build()) {
      engine.submit(SAME.blocking().apply(SAME.call(1))).future().get();
      TaskFamily.<Integer>builder("chain")
          .indegree(i -> Math.min(i, 1))
          .task(i -> {})
          .successors(
              (i, fulfil) -> IntStream.range(i + 1, 100_000).limit(1).forEach(fulfil::accept))
          .build()
          .run(engine, List.of(0));
      engine.submit(gate.thunk());
      gate.awaitEntry();
    }
    assertThat(Thread.getAllStackTraces().keySet())
        .filteredOn(thread -> !before.contains(thread))
        .map(Thread::getName)
        .noneMatch(name -> name.startsWith("thunkgraph"));
  }

  static final Asking<List<Integer>, Integer> DEEP = Operator.asking("deep", LivenessTest::deep);

  static int deep(Context context, List<Integer> key) {
    return key.get(0) == 0 ? 0 : descend(context, key, key.get(1));
  }

  private static int descend(Context context, List<Integer> key, int frames) {
    return frames == 0
        ? context.get(DEEP, List.of(key.get(0) - 1, key.get(1))) + 1
        : descend(context, key, frames - 1);
  }

  /** The second has bodies that need more than their share of a worker's stack. */
  @ParameterizedTest
  @Tag("slow")
  @CsvSource({"3000, 1000", "35, 200000"})
  void askingBodiesThatEachFitAStackDoNotOverflowItTogether(int bodies, int frames) {
    try (Engine engine = Engine.inMemory()) {
      Tree nothing = engine.content().putTree(Map.of());
      assertThat(engine.force(DEEP.call(nothing, List.of(bodies, frames)))).isEqualTo(bodies);
    }
  }

  static final Asking<String, String> CATCHING = Operator.asking("m", LivenessTest::catching);

  /** a asks for b twice, and b asks for a. */
  static String catching(Context context, String key) {
    StringBuilder text = new StringBuilder(key).append('(');
    for (String other : key.equals("a") ? List.of("b", "b") : List.of("a")) {
      try {
        text.append(context.get(CATCHING, other));
      } catch (CycleException cycle) {
        text.append('!');
      }
    }
    return text.append(')').toString();
  }

  @Test
  void aCaughtCycleGivesTheSameValueWhateverElseRuns() {
    for (int round = 0; round < 30; round++) {
      try (Engine engine = Engine.inMemory()) {
        Tree tree = engine.content().putTree(Map.of());
        Thunk<String> a = CATCHING.call(tree, "a");
        Thunk<String> b = CATCHING.call(tree, "b");
        if (round % 3 == 1) {
          engine.submit(b);
        }
        String value =
            round % 3 == 2 ? engine.force(Thunk.all(List.of(b, a))).get(1) : engine.force(a);
        assertThat(value).isEqualTo("a(!!)");
      }
    }
  }

  static final Asking<Integer, Integer> LEAF = Operator.asking("leaf", (context, n) -> n);

  @SuppressWarnings("InfiniteRecursion") // The overflow is what is tested.
  private static int runAway(Context context, int n) {
    return context.get(LEAF, n % 10) + runAway(context, n + 1);
  }

  @Test
  @Tag("slow")
  void aBodyThatOverflowsItsStackWhileItAsksFailsAlone() {
    Asking<Integer, Integer> runaway = Operator.asking("runaway", LivenessTest::runAway);
    try (Engine engine = Engine.inMemory()) {
      Tree nothing = engine.content().putTree(Map.of());
      assertThatThrownBy(() -> engine.force(runaway.call(nothing, 0)))
          .isInstanceOf(ComputationException.class)
          .hasCauseInstanceOf(StackOverflowError.class);
      assertThat(engine.force(SAME.call(1))).isEqualTo(1);
    }
  }

  /** It ends at once if it starts below zero. */
  static int askWithoutEnd(Context context, int first) {
    for (int n = first; n >= 0; n++) {
      context.get(LEAF, n);
    }
    return context.get(LEAF, first);
  }

  @Test
  @Tag("slow")
  void aFailureIsFoundBesideWorkWithoutEnd() {
    Operator2<Object, Integer, Integer> both = Operator.of("both", (Object a, Integer b) -> b);
    Operator1<Integer, Integer> inverse = Operator.of("inverse", (Integer n) -> 1 / n);
    Asking<Integer, Integer> asking = Operator.asking("asking", LivenessTest::askWithoutEnd);
    try (Engine engine = Engine.builder().threads(2).build()) {
      Tree nothing = engine.content().putTree(Map.of());
      // Bodies that are known to be cheap stay on the thread that opens the graph.
      engine.force(
          Thunk.all(IntStream.range(-5000, 0).mapToObj(n -> asking.call(nothing, n)).toList()));
      for (Thunk<?> endless :
          List.of(asking.call(nothing, 0), MemoryTest.Endless.DEEPER.call(0L))) {
        assertThatThrownBy(() -> engine.force(both.apply(endless, inverse.call(0))))
            .hasCauseInstanceOf(ArithmeticException.class);
      }
    }
  }

  @Test
  @Tag("slow")
  void aWideGraphAboveACaughtCycleFinishes() {
    Operator2<String, Integer, Integer> plus =
        Operator.of("plus", (String text, Integer n) -> text.length() + n);
    try (Engine engine = Engine.inMemory()) {
      Thunk<String> caught = CATCHING.call(engine.content().putTree(Map.of()), "a");
      List<Thunk<Integer>> parts =
          IntStream.range(0, 200_000).mapToObj(i -> plus.apply(caught, Thunk.value(i))).toList();
      assertThat(engine.force(Thunk.all(parts))).endsWith("a(!!)".length() + 199_999);
    }
  }
}
