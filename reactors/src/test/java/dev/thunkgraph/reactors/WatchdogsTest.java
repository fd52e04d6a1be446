package dev.thunkgraph.reactors;

import static dev.thunkgraph.reactors.Lifecycle.STARTUP;
import static dev.thunkgraph.reactors.Observed.ms;
import static dev.thunkgraph.reactors.Observed.see;
import static dev.thunkgraph.reactors.Observed.traceOf;
import static dev.thunkgraph.reactors.Parts.in;
import static dev.thunkgraph.reactors.Parts.out;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thunkgraph.strategies.Engine;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

/** Watchdogs and physical connections, on clocks that the tests move. */
class WatchdogsTest {
  private static final long HOUR = 3_600_000;

  /** Is fed every hour up to a time, and expires after 90 minutes. */
  private static ReactorClass watched(long fedUntil, Body<Context> alarm) {
    ReactorClass type = new ReactorClass("Watched").version("1");
    State<Integer> expiries = type.state("expiries", Integer.class, 0);
    Action<Integer> report = type.action("report", Integer.class);
    Action<Boolean> dog = type.action("dog").delay(ms(HOUR * 3 / 2));
    dog.watchdog()
        .schedules(report)
        .runs(
            r -> {
              r.set(expiries, r.get(expiries) + 1);
              r.schedule(report, r.get(expiries));
              see(r, "handler");
              alarm.run(r);
            });
    type.reaction(type.timer("feed", ms(0), ms(HOUR)))
        .schedules(dog)
        .runs(
            r -> {
              if (r.elapsed().toMillis() <= fedUntil) {
                r.schedule(dog);
              }
            });
    type.reaction(dog).runs(r -> see(r, "expired"));
    type.reaction(report).runs(r -> see(r, "report=" + r.get(report)));
    return type;
  }

  private static List<String> expiryAt(long millis) {
    return List.of(
        Observed.at(millis, 0, "handler"),
        Observed.at(millis, 0, "expired"),
        Observed.at(millis, 1, "report=1"));
  }

  @Test
  void itExpiresOnceAfterItsLastStart() {
    assertThat(traceOf(watched(2 * HOUR, r -> {}), 9 * HOUR)).isEqualTo(expiryAt(HOUR * 7 / 2));
  }

  @Test
  void itsHandlerRunsWhileAnotherReactorIsStuckAndNotAgainAfterACheckpoint() {
    AtomicLong clock = new AtomicLong();
    CountDownLatch alarm = new CountDownLatch(1);
    ReactorClass stuck = new ReactorClass("Stuck").version("1");
    stuck
        .reaction(stuck.timer("t", ms(1), ms(0)))
        .runs(
            r -> {
              clock.set(ms(2 * HOUR).toNanos());
              alarm.await();
            });
    ReactorClass main = new ReactorClass("Main");
    main.child("stuck", stuck);
    main.child("watched", watched(HOUR, r -> alarm.countDown()));
    Observed.take();
    try (Engine engine = Engine.inMemory();
        Execution first =
            Program.of(main)
                .on(engine)
                .shell(Shell.fast().withClock(clock::get))
                .timeout(ms(2 * HOUR))
                .start()) {
      first.advanceTo(Tag.endOf(ms(HOUR)));
      try (Execution second = first.fork()) {
        second.run();
      }
    }

    assertThat(Observed.take())
        .as("the start at 1 h came too late to cancel it")
        .isEqualTo(expiryAt(HOUR * 3 / 2));
  }

  @Test
  void aHandlerThatThrowsEndsTheRun() {
    ReactorClass main =
        watched(
            0,
            r -> {
              throw new IllegalStateException("woof");
            });

    assertThatThrownBy(() -> traceOf(main, 2 * HOUR))
        .isInstanceOf(ReactionException.class)
        .hasMessageContainingAll("the handler of dog of main", "woof");
    Observed.take();
  }

  @Test
  void aPhysicalConnectionCountsFromPhysicalTimeAlsoAfterAMutation() {
    AtomicLong clock = new AtomicLong();
    ReactorClass slow = new ReactorClass("Slow").version("1");
    Port<Integer> out = slow.output("out", Integer.class);
    slow.reaction(slow.timer("t", ms(1), ms(0)))
        .writes(out)
        .runs(
            r -> {
              clock.addAndGet(ms(30).toNanos() - r.physicalTime());
              r.set(out, 7);
            });
    ReactorClass spare = new ReactorClass("Spare");
    ReactorClass main = new ReactorClass("Main");
    main.mutation(STARTUP).creates(spare).runs(m -> m.create("spare", spare));
    Port<Integer> sent = out(main.child("slow", slow));
    main.connect(sent, in(main.child("a", Parts.sink("a")))).physical();
    main.connect(sent, in(main.child("b", Parts.sink("b")))).physical().after(ms(5));

    assertThat(traceOf(main, launch -> launch.shell(Shell.fast().withClock(clock::get))))
        .containsExactly("(30,0) a=7", "(35,0) b=7");
  }
}
