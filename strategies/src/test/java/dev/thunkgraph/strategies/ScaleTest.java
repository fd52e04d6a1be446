package dev.thunkgraph.strategies;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator1;
import dev.thunkgraph.graph.Operator2;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.testing.Exit;
import dev.thunkgraph.testing.Jvm;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Graphs that would overflow a stack, or never end if work followed paths and not edges. */
@Tag("slow")
class ScaleTest {
  static final int MILLION = 1_000_000;
  static final Operator2<Long, Long, Long> ADD = Operator.of("add", (Long a, Long b) -> a + b);
  static final Operator1<Long, Long> INVERT = Operator.of("invert", (Long n) -> 10 / n);
  static final Operator1<List<Long>, Long> SUM =
      Operator.of("sum", (List<Long> all) -> all.stream().reduce(0L, Long::sum));
  static final Operator2<Long, Long, Long> LOOP = Operator.expanding("loop", ScaleTest::loop);

  static Thunk<Long> loop(long left, long sum) {
    return left == 0 ? Thunk.value(sum) : LOOP.call(left - 1, sum + left);
  }

  @TempDir Path store;

  private static Thunk<Long> chainOn(long divisor) {
    Thunk<Long> chain = INVERT.call(divisor);
    for (long i = 1; i < MILLION; i++) {
      chain = ADD.apply(chain, Thunk.value(i));
    }
    return chain;
  }

  @Test
  void aChainOfAMillionIsForcedForcedAgainInvalidatedAndFailed() {
    long sum = MILLION * (MILLION - 1L) / 2;
    Thunk<Long> chain = chainOn(1);
    assertThat(chain).hasToString("add(add(...), 999999)");
    try (Engine engine = Engine.open(store)) {
      assertThat(engine.force(chain)).isEqualTo(sum + 10);
      assertThat(engine.force(chain)).isEqualTo(sum + 10);
      assertThat(engine.stats().executed()).isEqualTo(MILLION);
      assertThat(engine.force(chainOn(-1))).isEqualTo(sum - 10);
      assertThatThrownBy(() -> engine.force(chainOn(0)))
          .hasMessageContainingAll("(999984 more)", "invert(0) failed");
    }
  }

  @Test
  void aFanInOfAMillionFinishes() {
    List<Thunk<Long>> parts = LongStream.range(0, MILLION).mapToObj(i -> ADD.call(i, 1L)).toList();
    try (Engine engine = Engine.inMemory()) {
      assertThat(engine.force(SUM.apply(Thunk.all(parts)))).isEqualTo(MILLION * (MILLION + 1L) / 2);
    }
  }

  @Test
  void sixtyStackedDiamondsTakeThreeStepsEach() {
    Thunk<Long> top = ADD.call(1L, 2L);
    for (int i = 0; i < 60; i++) {
      top = ADD.apply(ADD.apply(top, Thunk.value(1L)), ADD.apply(top, Thunk.value(-1L)));
    }
    try (Engine engine = Engine.open(store)) {
      assertThat(engine.force(top)).isEqualTo(3L << 60);
      assertThat(engine.stats().executed()).isEqualTo(181);
    }
  }

  @Test
  void workThatHasLeftTheGraphIsSharedAndNotCountedAsCached() {
    Thunk<Long> chain = INVERT.call(1L);
    for (int i = 0; i < 50_000; i++) {
      chain = ADD.apply(chain, Thunk.value(1L));
    }
    Operator1<Long, Long> again = Operator.expanding("again", (Long n) -> INVERT.call(1L));
    try (Engine engine = Engine.open(store)) {
      assertThat(engine.force(again.apply(chain))).isEqualTo(10);
      assertThat(engine.stats().executed()).isEqualTo(50_002);
      assertThat(engine.stats().cached()).isZero();
      assertThat(engine.stats().linked()).isEqualTo(1);
    }
  }

  @Test
  void aRaceOfAHundredThousandArmsFinishes() {
    Operator1<Long, Boolean> isLast = Operator.of("isLast", (Long n) -> n == 99_999);
    try (Engine engine = Engine.inMemory()) {
      assertThat(
              engine.force(Thunk.or(LongStream.range(0, 100_000).mapToObj(isLast::call).toList())))
          .isTrue();
    }
  }

  /** The heap has 27 bytes for each call. A scale of 4 makes it ten million calls in 256 MiB. */
  @Test
  void millionsOfTailCallsFitInASmallHeap() throws Exception {
    int scale = Integer.getInteger("thunkgraph.scale", 1);
    long calls = 2_500_000L * scale;
    String heap = "-Xmx" + 64 * scale + "m";
    Exit exit = Exit.of(Jvm.java(heap, Loop.class.getName(), store.toString(), "" + calls));
    String sum = "" + calls * (calls + 1) / 2;
    assertThat(exit.output().lines()).containsExactly(sum, sum);
  }

  static final class Loop {
    public static void main(String[] args) {
      for (Engine.Builder builder :
          List.of(Engine.builder(), Engine.builder().store(Path.of(args[0])))) {
        try (Engine engine = builder.build()) {
          System.out.println(engine.force(LOOP.call(Long.valueOf(args[1]), 0L)));
        }
      }
    }
  }
}
