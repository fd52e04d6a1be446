package dev.thunkgraph.reactors;

import static dev.thunkgraph.reactors.Lifecycle.STARTUP;
import static dev.thunkgraph.reactors.Observed.ms;
import static dev.thunkgraph.reactors.Observed.see;
import static dev.thunkgraph.reactors.Parts.chain;
import static dev.thunkgraph.reactors.Parts.counter;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thunkgraph.strategies.Engine;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Physical time, other threads, and the engine's workers. */
class ShellsTest {
  /** Time passes only by sleeping. */
  private static final class Simulated implements Clock {
    final AtomicLong now = new AtomicLong(12_345);

    @Override
    public long nanos() {
      return now.get();
    }

    @Override
    public void sleep(long nanos) {
      now.addAndGet(nanos);
    }
  }

  private static List<Long> physicalMillisOfTicks(Shell shell) {
    Simulated clock = new Simulated();
    List<Long> seen = new ArrayList<>();
    ReactorClass main = new ReactorClass("Main");
    main.reaction(main.timer("t", ms(10), ms(10))).runs(r -> seen.add(clock.nanos() / 1_000_000));
    try (Engine engine = Engine.inMemory()) {
      Program.of(main).on(engine).shell(shell.withClock(clock)).timeout(ms(30)).run();
    }
    return seen;
  }

  @Test
  void aShellGivesTicksTheirLength() {
    assertThat(physicalMillisOfTicks(Shell.fast())).containsExactly(0L, 0L, 0L);
    assertThat(physicalMillisOfTicks(Shell.realTime())).containsExactly(10L, 20L, 30L);
    assertThat(physicalMillisOfTicks(Shell.timescale(1, Duration.ofNanos(3))))
        .containsExactly(30L, 60L, 90L);
  }

  @Test
  void aHostStepsFromEventToEvent() {
    try (Engine engine = Engine.inMemory();
        Execution execution =
            Program.of(chain(counter(5, 10, 0))).on(engine).fast().timeout(ms(20)).start()) {
      List<Tag> tags = new ArrayList<>();
      while (execution.nextEvent().isPresent()) {
        tags.add(execution.nextEvent().orElseThrow());
        assertThat(execution.step()).isTrue();
        assertThat(execution.tag()).isEqualTo(tags.get(tags.size() - 1));
      }

      assertThat(tags).containsExactly(Tag.ZERO, Tag.at(ms(5)), Tag.at(ms(15)), Tag.at(ms(20)));
      assertThat(execution.step()).isFalse();
    }
  }

  @Test
  void aPhysicalActionTakesThePhysicalTimePlusItsDelay() {
    Simulated clock = new Simulated();
    ReactorClass sensor = new ReactorClass("Sensor");
    Action<Integer> reading = sensor.<Integer>physicalAction("reading", Integer.class).delay(ms(2));
    sensor
        .reaction(STARTUP)
        .schedules(reading)
        .runs(
            r -> {
              clock.sleep(ms(7).toNanos());
              r.schedule(reading, 1);
            });
    sensor.reaction(reading).runs(r -> see(r, r.get(reading)));
    try (Engine engine = Engine.inMemory();
        Execution execution =
            Program.of(chain(sensor)).on(engine).shell(Shell.realTime().withClock(clock)).start()) {
      Observed.take();
      execution.advanceTo(Tag.endOf(ms(100)));
      clock.sleep(ms(30).toNanos());
      execution.inlet("main.c0", reading).schedule(ms(1), 2);
      execution.advanceTo(Tag.endOf(ms(100)));

      assertThat(Observed.take()).containsExactly("(9,0) 1", "(42,0) 2");
      assertThat(execution.hasEnded()).isFalse();
    }
  }

  @Test
  void anotherThreadWakesAProgramThatWaits() {
    ReactorClass main = new ReactorClass("Main");
    Action<Integer> key = main.physicalAction("key", Integer.class);
    List<Integer> keys = new ArrayList<>();
    main.reaction(STARTUP)
        .schedules(key)
        .runs(
            r -> {
              Inlet<Integer> inlet = r.inlet(key);
              new Thread(() -> IntStream.range(0, 500).forEach(inlet::schedule)).start();
            });
    main.reaction(key)
        .runs(
            r -> {
              keys.add(r.get(key));
              if (keys.size() == 500) {
                r.requestStop();
              }
            });
    try (Engine engine = Engine.inMemory()) {
      Program.of(main).on(engine).run();
    }

    assertThat(keys).isEqualTo(IntStream.range(0, 500).boxed().toList());
  }

  @Test
  void anInterruptPausesBetweenTags() {
    ReactorClass main = new ReactorClass("Main");
    main.reaction(main.timer("t", ms(1), ms(0))).runs(r -> Thread.currentThread().interrupt());
    try (Engine engine = Engine.inMemory();
        Execution execution = Program.of(main).on(engine).fast().timeout(ms(5)).start()) {
      assertThatThrownBy(execution::run).isInstanceOf(CancellationException.class);
      assertThat(Thread.interrupted()).isTrue();
      assertThat(execution.tag()).isEqualTo(Tag.at(ms(1)));
      assertThat(execution.run()).isEqualTo(Tag.at(ms(5)));
    }
  }

  @Test
  void slowIndependentReactionsComeToRunAtOnce() {
    CyclicBarrier meeting = new CyclicBarrier(2);
    ReactorClass worker = new ReactorClass("Worker");
    worker.reaction(STARTUP).runs(r -> Thread.sleep(60));
    worker
        .reaction(worker.timer("t", ms(1), ms(0)))
        .runs(
            r -> {
              meeting.await();
              see(r, "met");
            });
    ReactorClass main = new ReactorClass("Main");
    main.bank("workers", worker, 2);
    try (Engine engine = Engine.builder().threads(2).build()) {
      Observed.take();
      Program.of(main).on(engine).fast().run();
    }

    assertThat(Observed.take()).containsExactly("(1,0) met", "(1,0) met");
  }

  @Test
  void afterACheapStartTheSecondSlowTagRunsAtOnce() {
    CyclicBarrier meeting = new CyclicBarrier(2);
    ReactorClass worker = new ReactorClass("Worker");
    worker
        .reaction(worker.timer("t", ms(1), ms(1)))
        .runs(
            r -> {
              if (r.elapsed().equals(ms(500))) {
                Thread.sleep(1);
              } else if (r.elapsed().equals(ms(501))) {
                meeting.await();
                see(r, "met");
              }
            });
    ReactorClass main = new ReactorClass("Main");
    main.bank("workers", worker, 2);
    try (Engine engine = Engine.builder().threads(2).build()) {
      Observed.take();
      Program.of(main).on(engine).fast().timeout(ms(501)).run();
    }

    assertThat(Observed.take()).containsExactly("(501,0) met", "(501,0) met");
  }

  @Test
  void ofSeveralFailuresAtOnceTheFirstInOrderIsReported() {
    CountDownLatch secondHasFailed = new CountDownLatch(1);
    ReactorClass worker = new ReactorClass("Worker");
    worker
        .reaction(STARTUP)
        .runs(
            r -> {
              if (r.bankIndex() == 0) {
                secondHasFailed.await();
              }
              secondHasFailed.countDown();
              throw new IllegalStateException();
            });
    ReactorClass main = new ReactorClass("Main");
    main.bank("workers", worker, 2);
    try (Engine engine = Engine.builder().threads(2).build()) {
      assertThatThrownBy(
              () -> Program.of(main).on(engine).parallelism(Launch.Parallelism.ALWAYS).run())
          .hasMessageStartingWith("reaction 1 of main.workers[0]");
    }
  }

  @Test
  void aDeletedInstanceIsFreed() {
    List<WeakReference<Object>> states = new ArrayList<>();
    ReactorClass child = new ReactorClass("Child");
    State<Object> state = child.stateFrom("state", Object.class, Expression.fresh(Object::new));
    child
        .reaction(child.timer("t", ms(0), ms(100)))
        .runs(r -> states.add(new WeakReference<>(r.get(state))));
    ReactorClass main = new ReactorClass("Main");
    main.mutation(STARTUP).creates(child).runs(m -> m.create("child", child));
    main.mutation(main.timer("t", ms(1), ms(0))).runs(m -> m.delete(m.children().get(0)));
    try (Engine engine = Engine.inMemory();
        Execution execution = Program.of(main).on(engine).fast().timeout(ms(500)).start()) {
      execution.advanceTo(Tag.endOf(ms(1)));
      System.gc();

      assertThat(states).singleElement().matches(it -> it.refersTo(null));
      assertThat(execution.instances()).isEqualTo(1);
    }
  }

  @Test
  void anEventFromBeforeTheFirstTagIsNotLost() {
    ReactorClass main = new ReactorClass("Main");
    Action<Integer> key = main.physicalAction("key", Integer.class);
    List<Integer> keys = new ArrayList<>();
    main.reaction(key).runs(r -> keys.add(r.get(key)));
    try (Engine engine = Engine.inMemory();
        Execution execution = Program.of(main).on(engine).keepAlive(false).start()) {
      execution.inlet("main", key).schedule(7);
      execution.run();
    }

    assertThat(keys).containsExactly(7);
  }
}
