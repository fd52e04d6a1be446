package dev.thunkgraph.reactors;

import static dev.thunkgraph.reactors.Lifecycle.SHUTDOWN;
import static dev.thunkgraph.reactors.Lifecycle.STARTUP;
import static dev.thunkgraph.reactors.Observed.at;
import static dev.thunkgraph.reactors.Observed.ms;
import static dev.thunkgraph.reactors.Observed.see;
import static dev.thunkgraph.reactors.Observed.traceOf;
import static dev.thunkgraph.reactors.Parts.atStartup;
import static dev.thunkgraph.reactors.Parts.chain;
import static dev.thunkgraph.reactors.Parts.in;
import static dev.thunkgraph.reactors.Parts.out;
import static dev.thunkgraph.reactors.Parts.seesShutdown;
import static dev.thunkgraph.reactors.Parts.sink;
import static dev.thunkgraph.reactors.Parts.sum;
import static dev.thunkgraph.reactors.Parts.times;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tags, ports and the order of reactions. */
class OrderTest {
  @Test
  void presenceClearsAtEachMicrostep() {
    ReactorClass both = new ReactorClass("Both");
    Port<Integer> x = both.input("x", Integer.class);
    Port<Integer> y = both.input("y", Integer.class);
    both.reaction(x, y)
        .runs(
            r ->
                see(
                    r,
                    "x="
                        + (r.isPresent(x) ? r.get(x) : "-")
                        + " y="
                        + (r.isPresent(y) ? r.get(y) : "-")));
    ReactorClass main = new ReactorClass("Main");
    Child child = main.child("child", both);
    Action<Boolean> again = main.action("again");
    main.reaction(main.timer("start", ms(0), ms(0)))
        .writes(child.port(x))
        .schedules(again)
        .runs(
            r -> {
              r.set(child.port(x), 1);
              r.schedule(again);
            });
    main.reaction(again).writes(child.port(y)).runs(r -> r.set(child.port(y), 1));

    assertThat(traceOf(main)).containsExactly("(0,0) x=1 y=-", "(0,1) x=- y=1");
  }

  @Test
  void aJoinWaitsForItsLongerPath() {
    ReactorClass main = new ReactorClass("Main");
    Child join = main.child("join", sum());
    Child source = main.child("source", atStartup(1));
    Child first = main.child("first", times(1));
    Child second = main.child("second", times(1));
    main.connect(out(source), join.port("a", Integer.class));
    main.connect(out(source), in(first));
    main.connect(out(first), in(second));
    main.connect(out(second), join.port("b", Integer.class));

    assertThat(traceOf(main)).containsExactly("(0,0) sum=2");
  }

  @Test
  void aParentReadsTheOutputOfItsChild() {
    ReactorClass main = new ReactorClass("Main");
    Port<Integer> out = out(main.child("child", atStartup(42)));
    State<Integer> count = main.state("count", Integer.class, 0);
    List<Reaction<Context>> reactions =
        List.of(main.reaction(STARTUP).reads(out), main.reaction(out), main.reaction(STARTUP, out));
    for (int i = 0; i < 3; i++) {
      String name = "r" + (i + 1);
      reactions
          .get(i)
          .runs(
              r -> {
                see(r, name + "=" + r.get(out));
                r.set(count, r.get(count) + 1);
              });
    }
    main.reaction(SHUTDOWN).runs(r -> see(r, "count=" + r.get(count)));

    assertThat(traceOf(main))
        .containsExactly("(0,0) r1=42", "(0,0) r2=42", "(0,0) r3=42", "(0,1) count=3");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aLaterReactionSeesAndReplacesAnOutput(boolean firstWrites) {
    ReactorClass source = new ReactorClass("Source");
    Port<Integer> out = source.output("out", Integer.class);
    source
        .reaction(STARTUP)
        .writes(out)
        .runs(
            r -> {
              if (firstWrites) {
                r.set(out, 21);
              }
            });
    source
        .reaction(STARTUP)
        .writes(out)
        .runs(r -> r.set(out, r.isPresent(out) ? 2 * r.get(out) : 42));

    assertThat(traceOf(chain(source, sink("sink")))).containsExactly("(0,0) sink=42");
  }

  private static ReactorClass selfLoop(boolean isSwapped) {
    ReactorClass type = new ReactorClass("Loop");
    Port<Integer> in = type.input("in", Integer.class);
    Port<Integer> out = type.output("out", Integer.class);
    Action<Integer> a = type.action("a", Integer.class);
    for (boolean sends : List.of(!isSwapped, isSwapped)) {
      if (sends) {
        type.reaction(a).writes(out).runs(r -> r.set(out, r.get(a) + 1));
      } else {
        type.reaction(in)
            .schedules(a)
            .runs(
                r -> {
                  see(r, "in=" + r.get(in));
                  r.schedule(a, ms(100), r.get(in));
                });
      }
    }
    type.reaction(STARTUP).schedules(a).runs(r -> r.schedule(a, 42));
    ReactorClass main = new ReactorClass("Main");
    Child loop = main.child("loop", type);
    main.connect(out(loop), in(loop));
    return main;
  }

  @Test
  void aReactorMayFeedItself() {
    List<String> expected = new ArrayList<>(List.of("(0,1) in=43"));
    IntStream.rangeClosed(1, 10).forEach(k -> expected.add(at(100L * k, 0, "in=" + (43 + k))));

    assertThat(traceOf(selfLoop(false), 1000)).isEqualTo(expected);
  }

  @Test
  void theOrderOfDeclarationCanCloseACycle() {
    assertThatThrownBy(() -> Program.of(selfLoop(true)))
        .isInstanceOfSatisfying(
            CausalityException.class,
            e -> assertThat(e.ports()).containsExactly("loop.in", "loop.out"));
  }

  /** Two lanes that share nothing. Each instance feeds the other, so each needs its own order. */
  static ReactorClass crossedLanes() {
    ReactorClass lanes = new ReactorClass("Lanes");
    List<Port<Integer>> ins =
        List.of(lanes.input("in0", Integer.class), lanes.input("in1", Integer.class));
    List<Port<Integer>> outs =
        List.of(lanes.output("out0", Integer.class), lanes.output("out1", Integer.class));
    for (int lane = 0; lane < 2; lane++) {
      Child pass = lanes.child("pass" + lane, times(1));
      lanes.connect(ins.get(lane), in(pass));
      lanes.connect(out(pass), outs.get(lane));
    }
    ReactorClass main = new ReactorClass("Main");
    Child t0 = main.child("t0", lanes);
    Child t1 = main.child("t1", lanes);
    main.connect(t0.port(outs.get(1)), t1.port(ins.get(0)));
    main.connect(t1.port(outs.get(1)), t0.port(ins.get(0)));
    main.connect(
        t1.port(outs.get(0)), in(main.child("check", seesShutdown(sink("check"), "shutdown"))));
    Port<Integer> first = t0.port(ins.get(1));
    main.reaction(STARTUP).writes(first).runs(r -> r.set(first, 0));
    return main;
  }

  @Test
  void independentLanesMakeNoCycle() {
    assertThat(traceOf(crossedLanes(), 1000)).containsExactly("(0,0) check=0", "(1000,0) shutdown");
  }

  private static ReactorClass ring(Duration delay) {
    ReactorClass main = new ReactorClass("Main");
    Child a = main.child("a", times(1));
    Child b = main.child("b", times(1));
    main.connect(out(b), in(main.child("bystander", sink("sink"))));
    main.connect(out(a), in(b));
    Connection back = main.connect(out(b), in(a));
    if (delay != null) {
      back.after(delay);
    }
    return main;
  }

  @Test
  void aRingNeedsADelay() {
    assertThatThrownBy(() -> Program.of(ring(null)))
        .hasMessageStartingWith("Main: a causality cycle: a.in -> a.out -> b.in -> b.out -> a.in.");
    assertThat(traceOf(ring(ms(5)))).isEmpty();
    assertThat(traceOf(ring(ms(0)))).isEmpty();
  }

  @Test
  void interleavingGoesChannelFirst() {
    ReactorClass node = new ReactorClass("Node");
    Parameter<Integer> width = node.parameter("width", Integer.class, 4);
    Port<Integer> in = node.input("in", Integer.class, width);
    Port<Integer> out = node.output("out", Integer.class, width);
    node.reaction(STARTUP)
        .writes(out)
        .runs(r -> r.set(out, (r.bankIndex() + 1) % 4, r.bankIndex()));
    node.reaction(in)
        .runs(
            r -> {
              for (int channel = 0; channel < r.width(in); channel++) {
                if (r.isPresent(in, channel)) {
                  see(r, r.path() + " " + channel + "=" + r.get(in, channel));
                }
              }
            });
    ReactorClass main = new ReactorClass("Main");
    Child a = main.bank("a", node, 4);
    Child b = main.bank("b", node, 4);
    main.connect(a.port(out), a.port(in).interleaved());
    main.connect(b.port(out).interleaved(), b.port(in));
    List<String> expected = new ArrayList<>();
    for (String bank : List.of("a", "b")) {
      for (int n = 0; n < 4; n++) {
        expected.add(at(0, 0, "main." + bank + "[" + n + "] " + (n + 3) % 4 + "=" + (n + 3) % 4));
      }
    }

    assertThat(traceOf(main)).containsExactlyInAnyOrderElementsOf(expected);
  }

  @Test
  void aRepeatedListFillsABank() {
    ReactorClass sink = new ReactorClass("Sink");
    Parameter<Integer> index = sink.parameter("index", Integer.class);
    Port<Integer> in = sink.input("in", Integer.class);
    sink.reaction(in).runs(r -> see(r, "sink" + r.get(index) + "=" + r.get(in)));
    ReactorClass main = new ReactorClass("Main");
    List<Port<Integer>> sources =
        IntStream.rangeClosed(1, 3).mapToObj(n -> out(main.child("s" + n, atStartup(n)))).toList();
    Child sinks = main.bank("sinks", sink, 9).with(index, Expression.bankIndex());
    main.connect(sources, List.of(sinks.port(in))).repeated().after(ms(1000));

    assertThat(traceOf(main, 2000))
        .containsExactlyInAnyOrderElementsOf(
            IntStream.range(0, 9)
                .mapToObj(b -> at(1000, 0, "sink" + b + "=" + (b % 3 + 1)))
                .toList());
  }

  @Test
  void onlyTheLastWriteToAChildPassesThroughItsWires() {
    ReactorClass outer = new ReactorClass("Outer");
    outer
        .connect(outer.input("in", Integer.class), in(outer.child("sink", sink("sink"))))
        .after(ms(1));
    ReactorClass main = new ReactorClass("Main");
    Port<Integer> in = in(main.child("outer", outer));
    main.reaction(STARTUP).writes(in).runs(r -> r.set(in, 1));
    main.reaction(STARTUP).writes(in).runs(r -> r.set(in, r.get(in) + 1));

    assertThat(traceOf(main)).containsExactly("(1,0) sink=2");
  }
}
