package dev.thunkgraph.reactors;

import static dev.thunkgraph.reactors.Lifecycle.STARTUP;
import static dev.thunkgraph.reactors.Observed.ms;
import static dev.thunkgraph.reactors.Observed.see;
import static dev.thunkgraph.reactors.Observed.traceOf;
import static dev.thunkgraph.reactors.Parts.in;
import static dev.thunkgraph.reactors.Parts.out;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.strategies.Engine;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** The deadlines here are hours, so none is missed. */
class DeadlineOrderTest {
  private static final int NONE = 1000;

  private static <C extends Context> Reaction<C> within(int hours, Reaction<C> reaction) {
    return hours == NONE ? reaction : reaction.deadline(Duration.ofHours(hours), r -> see("late"));
  }

  /** Runs at startup and at 1 ms. */
  private static ReactorClass source(String name, int hours) {
    ReactorClass type = new ReactorClass("Source");
    Port<Integer> out = type.output("out", Integer.class);
    within(hours, type.reaction(type.timer("t", ms(0), ms(1))))
        .writes(out)
        .runs(
            r -> {
              see(name);
              r.set(out, 1);
            });
    return type;
  }

  private static ReactorClass sink(String name, int hours) {
    ReactorClass type = new ReactorClass("Sink");
    within(hours, type.reaction(type.input("in", Integer.class))).runs(r -> see(name));
    return type;
  }

  @Test
  void theEarliestGoesFirstWithAllThatItWaitsFor() {
    ReactorClass main = new ReactorClass("Main");
    main.child("logger", source("logger", NONE));
    main.child("lights", source("lights", 2));
    main.child("inner", Parts.chain(source("sensor", NONE), Parts.times(1), sink("brake", 1)));

    assertThat(String.join(" ", traceOf(main, 1)))
        .isEqualTo("sensor brake lights logger sensor brake lights logger");
  }

  @Test
  void aChildPausesForAMoreUrgentSibling() {
    ReactorClass both = new ReactorClass("Both");
    within(1, both.reaction(STARTUP)).runs(r -> see("first"));
    both.reaction(STARTUP).runs(r -> see("last"));
    ReactorClass main = new ReactorClass("Main");
    main.child("both", both);
    main.child("between", source("between", 2));

    assertThat(traceOf(main, 0)).containsExactly("first", "between", "last");
  }

  @Test
  void anOutputIsFinalOnlyAfterItsLeastUrgentWriter() {
    ReactorClass twice = new ReactorClass("Twice");
    Port<Integer> out = twice.output("out", Integer.class);
    within(1, twice.reaction(STARTUP)).writes(out).runs(r -> r.set(out, 1));
    twice.reaction(STARTUP).writes(out).runs(r -> r.set(out, 2));

    assertThat(traceOf(Parts.chain(twice, Parts.sink("got")))).containsExactly("(0,0) got=2");
  }

  @Test
  void eachInstanceHasItsOwnDeadline() {
    ReactorClass worker = new ReactorClass("Worker");
    Parameter<Duration> limit = worker.parameter("limit", Duration.class);
    worker.reaction(STARTUP).deadline(limit, r -> see("late")).runs(r -> see(r.path()));
    ReactorClass main = new ReactorClass("Main");
    for (int hours : List.of(3, 1, 2)) {
      main.child("w" + hours, worker).with(limit, Duration.ofHours(hours));
    }

    assertThat(traceOf(main)).containsExactly("main.w1", "main.w2", "main.w3");
  }

  @Test
  void aDeadlineThatAMutationBringsPassesUpstream() {
    ReactorClass brake = sink("brake", 1);
    ReactorClass holder = new ReactorClass("Holder");
    Port<Integer> in = holder.input("in", Integer.class);
    holder.mutation(STARTUP).creates(brake).runs(m -> m.connect(in, in(m.create("brake", brake))));
    ReactorClass main = new ReactorClass("Main");
    main.child("logger", source("logger", NONE));
    main.connect(
        out(main.child("sensor", source("sensor", NONE))), in(main.child("holder", holder)));

    assertThat(traceOf(main, 1)).hasSize(6).endsWith("sensor", "brake", "logger");
  }

  @Test
  void aDeadlineInAModePassesUpstreamOnceThatIsEntered() {
    ReactorClass modal = new ReactorClass("Modal");
    Port<Integer> in = modal.input("in", Integer.class);
    Mode idle = modal.initialMode("Idle");
    Mode armed = modal.mode("Armed");
    idle.reaction(STARTUP).enters(armed).runs(r -> r.enter(armed));
    armed.connect(in, in(armed.child("brake", sink("brake", 1))));
    ReactorClass main = new ReactorClass("Main");
    main.child("logger", source("logger", NONE));
    main.connect(out(main.child("sensor", source("sensor", NONE))), in(main.child("modal", modal)));

    assertThat(traceOf(main, 1)).containsExactly("logger", "sensor", "sensor", "brake", "logger");
  }

  /**
   * A node of a random graph, which reacts to startup after its inputs, nested some levels deep.
   */
  private static ReactorClass node(int number, int inputs, int hours, int depth) {
    ReactorClass type = new ReactorClass("Node");
    Port<Integer> in = type.input("in", Integer.class, Expression.of(inputs));
    Port<Integer> out = type.output("out", Integer.class);
    if (depth > 0) {
      Child inner = type.child("inner", node(number, inputs, hours, depth - 1));
      type.connect(in, in(inner));
      type.connect(out(inner), out);
      return type;
    }
    within(hours, type.reaction(STARTUP, in))
        .writes(out)
        .runs(
            r -> {
              for (int channel = 0; channel < inputs; channel++) {
                var unused = r.get(in, channel);
              }
              see(number);
              r.set(out, number);
            });
    return type;
  }

  @Test
  void inAnyGraphTheInheritedDeadlinesNeverFall() {
    int size = 9;
    try (Engine engine = Engine.inMemory()) {
      for (int seed = 0; seed < 100 * Integer.getInteger("thunkgraph.scale", 1); seed++) {
        Random random = new Random(seed);
        ReactorClass main = new ReactorClass("Main");
        List<Child> nodes = new ArrayList<>();
        int[][] feeders = new int[size][];
        int[] inherited = new int[size];
        for (int i = 0; i < size; i++) {
          feeders[i] = i == 0 ? new int[0] : random.ints(random.nextInt(3), 0, i).toArray();
          inherited[i] = random.nextBoolean() ? NONE : 1 + random.nextInt(4);
          nodes.add(
              main.child("n" + i, node(i, feeders[i].length, inherited[i], random.nextInt(3))));
          for (int channel = 0; channel < feeders[i].length; channel++) {
            main.connect(out(nodes.get(feeders[i][channel])), in(nodes.get(i)).channel(channel));
          }
        }
        for (int i = size - 1; i >= 0; i--) {
          for (int feeder : feeders[i]) {
            inherited[feeder] = Math.min(inherited[feeder], inherited[i]);
          }
        }
        Observed.take();
        Program.of(main).on(engine).fast().parallelism(Launch.Parallelism.NEVER).run();

        assertThat(Observed.take().stream().map(line -> inherited[Integer.parseInt(line)]).toList())
            .as("seed " + seed)
            .hasSize(size)
            .isSorted();
      }
    }
  }
}
