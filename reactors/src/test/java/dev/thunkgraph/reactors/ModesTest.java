package dev.thunkgraph.reactors;

import static dev.thunkgraph.reactors.Lifecycle.RESET;
import static dev.thunkgraph.reactors.Lifecycle.SHUTDOWN;
import static dev.thunkgraph.reactors.Lifecycle.STARTUP;
import static dev.thunkgraph.reactors.Observed.at;
import static dev.thunkgraph.reactors.Observed.ms;
import static dev.thunkgraph.reactors.Observed.only;
import static dev.thunkgraph.reactors.Observed.see;
import static dev.thunkgraph.reactors.Observed.traceOf;
import static dev.thunkgraph.reactors.Parts.chain;
import static dev.thunkgraph.reactors.Parts.counter;
import static dev.thunkgraph.reactors.Parts.in;
import static dev.thunkgraph.reactors.Parts.out;
import static dev.thunkgraph.reactors.Parts.sink;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ModesTest {
  private static List<String> lines(String name, String tags) {
    return List.of(tags.split(" ", -1)).stream().map(tag -> tag + " " + name).toList();
  }

  private interface Filling {
    void fill(Mode mode, int number);
  }

  /** Two modes that a parent toggles each second: to Two by reset, and back to One by history. */
  private static ReactorClass toggled(ReactorClass type, Filling filling) {
    Port<Boolean> next = type.input("next", Boolean.class);
    Port<Integer> out = type.output("out", Integer.class);
    Mode one = type.initialMode("One");
    Mode two = type.mode("Two");
    filling.fill(one, 1);
    one.reaction(next)
        .writes(out)
        .enters(two)
        .runs(
            r -> {
              r.set(out, 1);
              r.enter(two);
            });
    filling.fill(two, 2);
    two.reaction(next)
        .writes(out)
        .resumes(one)
        .runs(
            r -> {
              r.set(out, 1);
              r.enter(one);
            });
    return driven(type, next, 1000);
  }

  private static ReactorClass driven(ReactorClass type, Port<Boolean> next, long period) {
    ReactorClass main = new ReactorClass("Main");
    Child modal = main.child("modal", type);
    main.reaction(main.timer("toggle", ms(period), ms(period)))
        .writes(modal.port(next))
        .runs(r -> r.set(modal.port(next), true));
    main.connect(out(modal), in(main.child("sink", sink("switch"))));
    return main;
  }

  private static final List<String> SWITCHES =
      lines("switch=1", "(1000,0) (2000,0) (3000,0) (4000,0)");

  @Test
  void reactionsInsideAndOutsideModesKeepTheirOrder() {
    ReactorClass main = new ReactorClass("Main");
    State<Long> x = main.state("x", Long.class, 0L);
    Timer tick = main.timer("tick", ms(0), ms(100));
    Mode a = main.initialMode("A");
    Mode b = main.mode("B");
    List<Scope> scopes = List.of(main, main, a, main, b);
    for (int i = 0; i < scopes.size(); i++) {
      int digit = i + 1;
      scopes
          .get(i)
          .reaction(tick)
          .enters(b)
          .runs(
              r -> {
                r.set(x, 10 * r.get(x) + digit);
                if (digit == 3) {
                  r.enter(b);
                }
              });
    }
    main.reaction(tick).runs(r -> see(r, r.get(x)));

    assertThat(traceOf(main, 110)).containsExactly("(0,0) 1234", "(100,0) 12341245");
  }

  @Test
  void anInactiveModeFreezesItsTimers() {
    List<String> trace =
        traceOf(
            toggled(
                new ReactorClass("Modal"),
                (mode, n) ->
                    mode.reaction(mode.timer("t" + n, ms(0), ms(750))).runs(r -> see(r, "T" + n))),
            4000);

    assertThat(only(trace, "T1")).isEqualTo(lines("T1", "(0,0) (750,0) (2500,0)"));
    assertThat(only(trace, "T2")).isEqualTo(lines("T2", "(1000,1) (1750,0) (3000,1) (3750,0)"));
    assertThat(only(trace, "switch")).isEqualTo(SWITCHES);
    assertThat(trace).hasSize(11);
  }

  private static void assertDelayedByHalfASecond(List<String> trace) {
    assertThat(only(trace, "S1")).isEqualTo(lines("S1", "(0,0) (750,0) (2500,0)"));
    assertThat(only(trace, "E1")).isEqualTo(lines("E1", "(500,0) (2250,0) (3000,0)"));
    assertThat(only(trace, "S2")).isEqualTo(lines("S2", "(1000,1) (1750,0) (3000,1) (3750,0)"));
    assertThat(only(trace, "E2")).isEqualTo(lines("E2", "(1500,0) (3500,0)"));
    assertThat(only(trace, "switch")).isEqualTo(SWITCHES);
    assertThat(trace).hasSize(16);
  }

  @Test
  void historyResumesActionsAndResetDropsThem() {
    Filling filling =
        (mode, n) -> {
          Action<Boolean> later = mode.action("later" + n).delay(ms(500));
          mode.reaction(mode.timer("t" + n, ms(0), ms(750)))
              .schedules(later)
              .runs(
                  r -> {
                    see(r, "S" + n);
                    r.schedule(later);
                  });
          mode.reaction(later).runs(r -> see(r, "E" + n));
        };

    assertDelayedByHalfASecond(traceOf(toggled(new ReactorClass("Modal"), filling), 4000));
  }

  @Test
  void childrenAndDelayedConnectionsFreezeWithTheirMode() {
    Filling filling =
        (mode, n) -> {
          ReactorClass producer = new ReactorClass("Producer");
          Port<Integer> out = producer.output("out", Integer.class);
          producer
              .reaction(producer.timer("t", ms(0), ms(750)))
              .writes(out)
              .runs(
                  r -> {
                    see(r, "S" + n);
                    r.set(out, 1);
                  });
          ReactorClass consumer = new ReactorClass("Consumer");
          consumer.reaction(consumer.input("in", Integer.class)).runs(r -> see(r, "E" + n));
          mode.connect(
                  out(mode.child("producer" + n, producer)),
                  in(mode.child("consumer" + n, consumer)))
              .after(ms(500));
        };

    assertDelayedByHalfASecond(traceOf(toggled(new ReactorClass("Modal"), filling), 4000));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void stateIsRestoredByAReactionOrByItsMark(boolean isMarked) {
    ReactorClass type = new ReactorClass("Modal");
    ReactorClass main =
        toggled(
            type,
            (mode, n) -> {
              int initial = n == 1 ? 0 : -2;
              State<Integer> c = mode.state("c" + n, Integer.class, initial);
              if (isMarked && n == 2) {
                c.resets();
              } else {
                mode.reaction(RESET).runs(r -> r.set(c, initial));
              }
              count(mode.reaction(mode.timer("t" + n, ms(0), ms(250))), c);
            });
    count(type.reaction(type.inputs().get(0)), type.state("c0", Integer.class, 0));
    List<String> c1 = new ArrayList<>();
    List<String> c2 = new ArrayList<>();
    for (int i = 0; i < 9; i++) {
      c1.add(at(250L * i + (i < 5 ? 0 : 1000), 0, "c1=" + i));
    }
    for (int i = 0; i < 10; i++) {
      c2.add(at(250L * (i % 5) + (i < 5 ? 1000 : 3000), i % 5 == 0 ? 1 : 0, "c2=" + (i % 5 - 2)));
    }

    List<String> trace = traceOf(main, 4000);

    assertThat(only(trace, "c0"))
        .containsExactly("(1000,0) c0=0", "(2000,0) c0=1", "(3000,0) c0=2", "(4000,0) c0=3");
    assertThat(only(trace, "c1")).isEqualTo(c1);
    assertThat(only(trace, "c2")).isEqualTo(c2);
    assertThat(only(trace, "switch")).isEqualTo(SWITCHES);
    assertThat(trace).hasSize(27);
  }

  private static void count(Reaction<Context> reaction, State<Integer> count) {
    reaction.runs(
        r -> {
          see(r, count + "=" + r.get(count));
          r.set(count, r.get(count) + 1);
        });
  }

  @Test
  void modesStartOnceResetOnEachEntryAndShutDownIfTheyEverRan() {
    ReactorClass type = new ReactorClass("Modal");
    Port<Boolean> next = type.input("next", Boolean.class);
    Port<Integer> out = type.output("out", Integer.class);
    List<Mode> modes =
        IntStream.rangeClosed(1, 5)
            .mapToObj(n -> n == 1 ? type.initialMode("M1") : type.mode("M" + n))
            .toList();
    Map<Lifecycle, String> where = Map.of(STARTUP, "1245", RESET, "45", SHUTDOWN, "2345");
    for (int n = 1; n <= 5; n++) {
      Mode mode = modes.get(n - 1);
      for (Lifecycle trigger : Lifecycle.values()) {
        String name = trigger.toString() + n;
        if (where.get(trigger).contains(String.valueOf(n))) {
          mode.reaction(trigger).runs(r -> see(r, name));
        }
      }
      int number = Math.min(n + 1, 4);
      Mode target = modes.get(number - 1);
      mode.reaction(next)
          .writes(out)
          .enters(target)
          .runs(
              r -> {
                r.set(out, number);
                r.enter(target);
              });
    }

    assertThat(traceOf(driven(type, next, 500), 3000))
        .containsExactly(
            "(0,0) startup1",
            "(500,0) switch=2",
            "(500,1) startup2",
            "(1000,0) switch=3",
            "(1500,0) switch=4",
            "(1500,1) startup4",
            "(1500,1) reset4",
            "(2000,0) switch=4",
            "(2000,1) reset4",
            "(2500,0) switch=4",
            "(2500,1) reset4",
            "(3000,0) shutdown2",
            "(3000,0) shutdown3",
            "(3000,0) shutdown4",
            "(3000,0) switch=4");
  }

  @Test
  void reactionsOfDifferentModesCloseNoCycle() {
    ReactorClass type = new ReactorClass("Modal");
    Port<Integer> in1 = type.input("in1", Integer.class);
    Port<Integer> in2 = type.input("in2", Integer.class);
    Port<Integer> out = type.output("out", Integer.class);
    Mode two = type.mode("Two");
    Mode one = type.initialMode("One");
    two.reaction(in2);
    two.reaction(two.timer("wait", ms(150), ms(1000))).enters(one).runs(r -> r.enter(one));
    one.reaction(in1).writes(out).runs(r -> r.set(out, r.get(in1)));
    one.reaction(in1)
        .enters(two)
        .runs(
            r -> {
              if (r.get(in1) % 5 == 4) {
                r.enter(two);
              }
            });
    ReactorClass main = new ReactorClass("Main");
    Child modal = main.child("modal", type);
    main.connect(out(main.child("counter", counter(0, 100, 0))), modal.port(in1));
    main.connect(modal.port(out), modal.port(in2));
    main.connect(modal.port(out), in(main.child("sink", sink("out"))));

    assertThat(traceOf(main, 1000))
        .isEqualTo(
            IntStream.of(0, 1, 2, 3, 4, 6, 7, 8, 9)
                .mapToObj(k -> at(100L * k, 0, "out=" + k))
                .toList());
  }

  @Test
  void historyKeepsTheDistanceOfAnEventInMicrosteps() {
    ReactorClass burst = new ReactorClass("Burst");
    Action<Integer> a = burst.action("a", Integer.class);
    burst
        .reaction(burst.timer("t", ms(1000), ms(0)))
        .schedules(a)
        .runs(
            r -> {
              r.schedule(a, 1);
              r.schedule(a, 2);
            });
    burst.reaction(a).runs(r -> see(r, "a=" + r.get(a)));
    Filling filling =
        (mode, n) -> {
          if (n == 1) {
            mode.child("burst", burst);
          }
        };

    assertThat(only(traceOf(toggled(new ReactorClass("Modal"), filling), 2500), "a"))
        .containsExactly("(2000,1) a=1", "(2000,2) a=2");
  }

  @Test
  void aRecursiveChildLivesOnlyWhileItCanBeReturnedTo() {
    ReactorClass node = new ReactorClass("Node");
    Port<Integer> in = node.input("in", Integer.class);
    Mode leaf = node.initialMode("Leaf");
    Mode split = node.mode("Split");
    split.connect(in, in(split.child("below", node)));
    node.reaction(STARTUP).runs(r -> see(r, "+" + r.path()));
    node.reaction(SHUTDOWN).runs(r -> see(r, "-" + r.path()));
    leaf.reaction(in).enters(split).runs(r -> r.enter(split));
    split
        .reaction(in)
        .enters(leaf)
        .runs(
            r -> {
              if (r.get(in) == 2) {
                r.enter(leaf);
              }
            });

    assertThat(traceOf(chain(counter(0, 1, 0), node), 3))
        .containsExactly(
            "(0,0) +main.c1",
            "(0,1) +main.c1.below",
            "(1,1) +main.c1.below.below",
            "(2,1) -main.c1.below.below",
            "(2,1) -main.c1.below",
            "(3,0) -main.c1");
  }
}
