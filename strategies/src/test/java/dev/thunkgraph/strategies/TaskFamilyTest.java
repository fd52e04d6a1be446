package dev.thunkgraph.strategies;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator1;
import dev.thunkgraph.testing.Exit;
import dev.thunkgraph.testing.Jvm;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class TaskFamilyTest {
  final Engine engine = Engine.builder().threads(2).build();
  final Runs runs = new Runs();

  @AfterEach
  void close() {
    engine.close();
  }

  /** Each cell of a square follows its left and its upper neighbour. */
  private static TaskFamily.Builder<Integer> wavefront(int side) {
    return TaskFamily.<Integer>builder("cell")
        .indegree(i -> (i % side > 0 ? 1 : 0) + (i >= side ? 1 : 0))
        .task(i -> {})
        .successors(
            (i, fulfil) -> {
              if (i % side < side - 1) {
                fulfil.accept(i + 1);
              }
              if (i / side < side - 1) {
                fulfil.accept(i + side);
              }
            });
  }

  private static TaskFamily.Builder<Integer> independent() {
    return TaskFamily.<Integer>builder("item").indegree(i -> 0).successors((i, fulfil) -> {});
  }

  private static long countPaths(int side, int spins) {
    long[] paths = new long[side * side];
    wavefront(side)
        .task(
            i -> {
              IntStream.range(0, spins).forEach(spin -> Thread.onSpinWait());
              paths[i] = i % side == 0 || i < side ? 1 : paths[i - 1] + paths[i - side];
            })
        .checking(true)
        .build()
        .run(List.of(0));
    return paths[paths.length - 1];
  }

  @Test
  void eachTaskSeesWhatItsPredecessorsDidAndTheFamilyIsMemoizedAsOne() {
    Operator1<Integer, Long> paths = Operator.of("paths", (Integer spins) -> countPaths(31, spins));
    for (int spins : List.of(0, 500, 0, 500)) {
      assertThat(engine.force(paths.call(spins))).isEqualTo(118_264_581_564_861_424L);
    }
    assertThat(engine.stats().executed()).isEqualTo(2);
  }

  @Test
  void tasksRunOnAllOfTheEnginesWorkers() {
    CyclicBarrier both = new CyclicBarrier(2);
    independent()
        .task(i -> runs.note(Thread.currentThread().getName(), both.await()))
        .build()
        .run(engine, List.of(1, 2));
    assertThat(runs.take())
        .doesNotHaveDuplicates()
        .hasSize(2)
        .allMatch(name -> name.startsWith("thunkgraph-worker"));
  }

  @Test
  void aSlowTaskAmongTinyOnesDoesNotHoldUpTheOthers() {
    CyclicBarrier both = new CyclicBarrier(2);
    long ran =
        independent()
            .task(
                i -> {
                  if (i >= 300_000) {
                    both.await();
                  }
                })
            .build()
            .run(engine, () -> IntStream.range(0, 300_002).iterator());
    assertThat(ran).isEqualTo(300_002);
  }

  /** Successors are listed under the family's lock, so a helper's wait can be made to end there. */
  @Test
  void workThatComesAsAHelperGivesUpWaitingIsStillShared() {
    for (int round = 0; round < 5; round++) {
      CyclicBarrier both = new CyclicBarrier(2);
      AtomicReference<Thread> helper = new AtomicReference<>();
      long ran =
          TaskFamily.<Integer>builder("pair")
              .indegree(i -> i / 2)
              .task(
                  i -> {
                    helper.compareAndSet(null, i == 1 ? Thread.currentThread() : null);
                    both.await(20, TimeUnit.SECONDS);
                    if (i == 0) {
                      spinUntil(() -> isResting(helper.get()));
                    }
                  })
              .successors(
                  (i, fulfil) -> {
                    if (i == 0) {
                      spinUntil(() -> helper.get().getState() == Thread.State.WAITING);
                      List.of(2, 3).forEach(fulfil);
                    }
                  })
              .build()
              .run(engine, List.of(0, 1));
      assertThat(ran).isEqualTo(4);
    }
  }

  private static boolean isResting(Thread thread) {
    return Arrays.stream(thread.getStackTrace())
            .anyMatch(frame -> frame.getMethodName().equals("awaitWork"))
        && thread.getState() == Thread.State.TIMED_WAITING;
  }

  /** It gives up if the moment has been missed, which leaves it to the next round. */
  private static void spinUntil(BooleanSupplier isTime) {
    long start = System.nanoTime();
    while (!isTime.getAsBoolean() && System.nanoTime() - start < 100_000_000) {
      Thread.onSpinWait();
    }
  }

  @Test
  void aBoundKeyRunsOnItsOwnThreadOnly() {
    Map<Integer, Set<Thread>> threads = new ConcurrentHashMap<>();
    wavefront(30)
        .task(
            i ->
                threads
                    .computeIfAbsent(i % 2, lane -> ConcurrentHashMap.newKeySet())
                    .add(Thread.currentThread()))
        .mapping(i -> i)
        .binding(i -> true)
        .build()
        .run(engine, List.of(0));
    assertThat(threads.get(0)).hasSize(1).doesNotContainAnyElementsOf(threads.get(1));
    assertThat(threads.get(1)).hasSize(1);
  }

  @Test
  void aHigherPriorityRunsFirst() {
    try (Engine alone = Engine.builder().threads(1).build()) {
      independent()
          .task(i -> runs.note("" + i, i))
          .priority(i -> i)
          .build()
          .run(alone, List.of(2, 3, 1));
    }
    assertThat(runs.take()).containsExactly("3", "2", "1");
  }

  @Test
  void anIndegreeThatIsTooHighNamesTheWaitingKey() {
    TaskFamily<Integer> family =
        wavefront(2).indegree(i -> i == 3 ? 3 : Math.min(i, 1)).name(i -> "corner " + i).build();
    assertThatThrownBy(() -> family.run(engine, List.of(0)))
        .isInstanceOf(TaskFamilyException.class)
        .hasMessageContaining("corner 3 has 2 of 3");
  }

  @Test
  void checkingCatchesAnIndegreeThatIsTooLow() {
    TaskFamily<Integer> family = wavefront(2).indegree(i -> Math.min(i, 1)).checking(true).build();
    assertThatThrownBy(() -> family.run(engine, List.of(0)))
        .hasMessageContaining("cell(3) was fulfilled more often than its indegree of 1");
  }

  @Test
  void aTaskThatThrowsStopsItsFamilyAndNamesItsKey() {
    TaskFamily<Integer> family = wavefront(100).task(i -> runs.note("" + i, 1 / (i - 101))).build();
    assertThatThrownBy(() -> family.run(engine, List.of(0)))
        .hasMessageStartingWith("cell(101) failed")
        .hasCauseInstanceOf(ArithmeticException.class);
    assertThat(runs.take()).doesNotContain("102", "201");
    assertThat(wavefront(3).build().run(engine, List.of(0))).isEqualTo(9);
  }

  @Test
  void cancellingItsThunkInterruptsEveryTask() throws Exception {
    Gate gate = new Gate("task");
    Operator1<Integer, Long> waits =
        Operator.of(
                "waits", (Integer n) -> independent().task(gate::pass).build().run(List.of(1, 2)))
            .version("1");
    Computation<Long> root = engine.submit(waits.call(0));
    gate.awaitEntry();
    gate.awaitEntry();
    root.cancel();
    gate.awaitInterrupt();
    gate.awaitInterrupt();
  }

  @Test
  void memoryFollowsTheFrontier() throws Exception {
    assertThat(Exit.of(Jvm.java("-Xmx24m", Large.class.getName())).output()).isEqualTo("9000000");
  }

  static final class Large {
    public static void main(String[] args) {
      try (Engine engine = Engine.inMemory()) {
        System.out.println(wavefront(3_000).build().run(engine, List.of(0)));
      }
    }
  }
}
