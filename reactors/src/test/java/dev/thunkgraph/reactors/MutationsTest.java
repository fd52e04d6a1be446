package dev.thunkgraph.reactors;

import static dev.thunkgraph.reactors.Lifecycle.SHUTDOWN;
import static dev.thunkgraph.reactors.Lifecycle.STARTUP;
import static dev.thunkgraph.reactors.Observed.ms;
import static dev.thunkgraph.reactors.Observed.see;
import static dev.thunkgraph.reactors.Observed.traceOf;
import static dev.thunkgraph.reactors.Parts.chain;
import static dev.thunkgraph.reactors.Parts.counter;
import static dev.thunkgraph.reactors.Parts.in;
import static dev.thunkgraph.reactors.Parts.out;
import static dev.thunkgraph.reactors.Parts.seesShutdown;
import static dev.thunkgraph.reactors.Parts.sink;
import static dev.thunkgraph.reactors.Parts.sum;
import static dev.thunkgraph.reactors.Parts.times;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thunkgraph.reactors.plan.StructureKey;
import dev.thunkgraph.strategies.Engine;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MutationsTest {
  @Test
  void aNewChildStartsAtTheTagOfItsMutation() {
    ReactorClass late = new ReactorClass("Late");
    late.reaction(STARTUP).runs(r -> see(r, "startup"));
    late.reaction(late.timer("tick", ms(0), ms(20))).runs(r -> see(r, "tick"));
    late.reaction(late.timer("once", ms(5), ms(0))).runs(r -> see(r, "once"));
    seesShutdown(late, "shutdown");
    ReactorClass main = new ReactorClass("Main");
    main.mutation(main.timer("t", ms(10), ms(0))).creates(late).runs(m -> m.create("late", late));

    assertThat(traceOf(main, 50))
        .containsExactly(
            "(10,0) startup",
            "(10,0) tick",
            "(15,0) once",
            "(30,0) tick",
            "(50,0) tick",
            "(50,0) shutdown");
  }

  @Test
  void aNewConnectionForwardsWhatIsPresentAndARemovedOneDoesNot() {
    ReactorClass sink = sink("child");
    ReactorClass host = new ReactorClass("Host");
    Port<Integer> in = host.input("in", Integer.class);
    host.mutation(in)
        .creates(sink)
        .runs(
            m -> {
              if (m.get(in) == 2) {
                m.connect(in, in(m.create("child", sink)));
              } else if (m.get(in) == 4) {
                m.disconnect(in(m.child("child").orElseThrow()));
              }
            });

    assertThat(traceOf(chain(counter(10, 10, 1), host), 50))
        .containsExactly("(20,0) child=2", "(30,0) child=3");
  }

  /** The second host finds the first one's plans, with a delayed value and a timer still due. */
  @Test
  void instancesThatMutateAlikeSharePlansUntilTheyDiffer() {
    ReactorClass sink = sink("new");
    ReactorClass host = new ReactorClass("Host");
    Port<Integer> in = host.input("in", Integer.class);
    Child kept = host.child("kept", sink("kept"));
    Child cut = host.child("cut", sink("cut"));
    host.connect(List.of(in), List.of(in(kept), in(cut))).repeated().after(ms(10));
    host.reaction(host.timer("t", ms(20), ms(0))).runs(r -> see(r, "timer"));
    host.mutation(in)
        .creates(sink)
        .runs(
            m -> {
              if (m.get(in) == 2) {
                m.disconnect(in(cut));
                m.connect(in, in(m.create("child", sink)));
              } else if (m.get(in) == 3 && m.bankIndex() == 0) {
                m.delete(m.child("child").orElseThrow());
              }
            });
    ReactorClass main = new ReactorClass("Main");
    Child source = main.child("source", counter(10, 10, 1));
    main.connect(out(source), in(main.bank("hosts", host, 2))).repeated();

    assertThat(traceOf(main, 30))
        .containsExactlyInAnyOrder(
            "(20,0) timer",
            "(20,0) timer",
            "(20,0) kept=1",
            "(20,0) kept=1",
            "(20,0) new=2",
            "(20,0) new=2",
            "(30,0) kept=2",
            "(30,0) kept=2",
            "(30,0) new=3");
  }

  @Test
  void aReactorThatOutgrowsSharedPlansKeepsItsChildren() {
    ReactorClass sink = sink("child");
    ReactorClass host = new ReactorClass("Host");
    Port<Integer> in = host.input("in", Integer.class);
    int count = StructureKey.LARGEST / 2;
    host.mutation(in).creates(sink).runs(m -> m.connect(in, in(m.create("c" + m.get(in), sink))));

    assertThat(traceOf(chain(counter(1, 1, 1), host), count))
        .hasSize(count * (count + 1) / 2)
        .endsWith("(" + count + ",0) child=" + count);
  }

  @Test
  void aWireThatIsThereAlreadyIsASecondWriter() {
    ReactorClass sink = sink("child");
    ReactorClass host = new ReactorClass("Host");
    Port<Integer> in = host.input("in", Integer.class);
    host.mutation(in)
        .creates(sink)
        .runs(m -> m.connect(in, in(m.child("c").orElseGet(() -> m.create("c", sink)))));

    assertThatThrownBy(() -> traceOf(chain(counter(1, 1, 1), host), 2))
        .hasMessageContaining("c.in has two writers");
  }

  private static void seesChildren(ReactorClass type) {
    type.mutation(type.timer("later", ms(20), ms(0)))
        .runs(m -> see(m, "children=" + m.children().stream().map(Child::name).toList()));
  }

  @Test
  void aMutationThatWouldCloseARingLeavesNothingBehind() {
    ReactorClass pass = times(1);
    pass.reaction(STARTUP).runs(r -> see(r, "started " + r.path()));
    ReactorClass main = new ReactorClass("Main");
    Child a = main.child("a", pass);
    State<Integer> edits = main.state("edits", Integer.class, 0);
    Action<Boolean> done = main.action("done");
    main.mutation(main.timer("t", ms(10), ms(0)))
        .creates(pass)
        .schedules(done)
        .runs(
            m -> {
              Child b = m.create("b", pass);
              m.connect(out(a), in(b));
              m.connect(out(b), in(a));
              m.set(edits, 3);
              m.schedule(done);
              m.requestStop();
            });
    seesChildren(main);
    main.mutation(main.timer("retry", ms(30), ms(0)))
        .creates(pass)
        .runs(m -> m.connect(out(m.create("b", pass)), in(a)));
    main.reaction(done, SHUTDOWN).runs(r -> see(r, "edits=" + r.get(edits)));

    assertThat(traceOf(main, 50))
        .containsExactly(
            "(0,0) started main.a",
            "a mutation of main was refused at (10 ms, 0): it would close the cycle"
                + " a.in -> a.out -> b.in -> b.out -> a.in",
            "(20,0) children=[a]",
            "(30,0) started main.b",
            "(50,0) edits=0");
  }

  private static ReactorClass bridge(boolean isDeclared) {
    ReactorClass pass = times(2);
    ReactorClass host = new ReactorClass("Host");
    Port<Integer> in = host.input("in", Integer.class);
    Port<Integer> out = host.output("out", Integer.class);
    if (isDeclared) {
      host.dependsOn(out, in);
    }
    host.mutation(host.timer("t", ms(10), ms(0)))
        .creates(pass)
        .runs(
            m -> {
              Child child = m.create("child", pass);
              m.connect(in, in(child));
              m.connect(out(child), out);
            });
    seesChildren(host);
    return host;
  }

  @Test
  void aRingThroughTheParentExceedsTheInterface() {
    ReactorClass main = new ReactorClass("Main");
    Child host = main.child("host", bridge(false));
    main.connect(out(host), in(host));

    assertThat(traceOf(main, 50))
        .containsExactly(
            "a mutation of main.host was refused at (10 ms, 0): out would depend on in, which exceeds"
                + " the interface of Host",
            "(20,0) children=[]");
  }

  @Test
  void aDeclaredDependencyMakesRoomForAMutation() {
    assertThat(traceOf(chain(counter(0, 10, 1), bridge(true), sink("sink")), 20))
        .containsExactly("(10,0) sink=4", "(20,0) children=[child]", "(20,0) sink=6");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void deletionShutsDownOnceAndCancelsEvents(boolean isDeclared) {
    ReactorClass outer = new ReactorClass("Outer");
    outer.child("inner", seesShutdown(new ReactorClass("Inner"), "inner ends"));
    outer.reaction(outer.timer("tick", ms(0), ms(5))).runs(r -> see(r, "tick"));
    seesShutdown(outer, "outer ends");
    ReactorClass main = new ReactorClass("Main");
    if (isDeclared) {
      main.child("outer", outer);
    } else {
      main.mutation(STARTUP).creates(outer).runs(m -> m.create("outer", outer));
    }
    main.mutation(main.timer("t", ms(15), ms(0)))
        .runs(m -> m.delete(m.child("outer").orElseThrow()));

    assertThat(traceOf(main, 50))
        .containsExactly(
            "(0,0) tick", "(5,0) tick", "(10,0) tick", "(15,0) inner ends", "(15,0) outer ends");
  }

  @Test
  void aDiamondThatAMutationBuildsJoinsOnceATag() {
    ReactorClass join = sum();
    ReactorClass pass = times(1);
    ReactorClass main = new ReactorClass("Main");
    Child source = main.child("source", counter(0, 20, 1));
    main.mutation(STARTUP)
        .creates(join, pass)
        .runs(
            m -> {
              Child end = m.create("join", join);
              Child second = m.create("second", pass);
              Child first = m.create("first", pass);
              m.connect(out(second), end.port("b", Integer.class));
              m.connect(out(source), end.port("a", Integer.class));
              m.connect(out(first), in(second));
              m.connect(out(source), in(first));
            });

    assertThat(traceOf(main, 50)).containsExactly("(0,0) sum=2", "(20,0) sum=4", "(40,0) sum=6");
  }

  @Test
  void aChildCanBeReplacedUnderItsNameWithValuesInFlight() {
    ReactorClass sink = seesShutdown(sink("sink"), "ends");
    ReactorClass main = new ReactorClass("Main");
    Child source = main.child("source", counter(0, 10, 0));
    main.mutation(main.timer("t", ms(0), ms(30)))
        .creates(sink)
        .runs(
            m -> {
              m.child("sink").ifPresent(m::delete);
              m.connect(out(source), in(m.create("sink", sink)), ms(20));
            });

    assertThat(traceOf(main, 50))
        .containsExactly("(20,0) sink=0", "(30,0) ends", "(50,0) sink=3", "(50,0) ends");
  }

  @SuppressWarnings("ArrayRecordComponent")
  record Crew(List<String> names, int[] sizes) {}

  /** Its mutation at startup does something, and is then refused. */
  private static Reaction<Mutation> refused(ReactorClass main, Body<Mutation> body) {
    ReactorClass pass = times(1);
    Reaction<Mutation> mutation = main.mutation(STARTUP).creates(pass);
    mutation.runs(
        m -> {
          body.run(m);
          Child ring = m.create("ring", pass);
          m.connect(out(ring), in(ring));
        });
    return mutation;
  }

  private static List<String> runUntilItStarves(ReactorClass main) {
    try (Engine engine = Engine.inMemory()) {
      Program.of(main).on(engine).fast().keepAlive(false).onRefusal(it -> see("refused")).run();
    }
    return Observed.take();
  }

  @Test
  void aRefusalUndoesWhatWasChangedInPlace() {
    ReactorClass main = new ReactorClass("Main");
    Crew shared = new Crew(new ArrayList<>(List.of("ann")), new int[] {1});
    Map<String, Crew> byName = new TreeMap<>(Comparator.reverseOrder());
    byName.put("a", shared);
    State<Map<String, Crew>> crews =
        main.stateFrom("crews", Map.class, Expression.fresh(() -> byName));
    State<Crew> first = main.stateFrom("first", Crew.class, Expression.fresh(() -> shared));
    State<StringBuilder> log = main.state("log", StringBuilder.class, new StringBuilder("new"));
    State<BitSet> bits = main.state("bits", BitSet.class, BitSet.valueOf(new long[] {2}));
    State<List<Duration>> times = main.state("times", List.class, List.of(ms(1)));
    refused(
        main,
        m -> {
          m.get(first).names.add("bob");
          m.get(crews).get("a").sizes[0] += m.get(times).size();
          m.get(crews).put("b", shared);
          m.get(log).append(" ring");
          m.get(bits).flip(0, 3);
        });
    main.reaction(SHUTDOWN).runs(r -> see(r.get(log) + " " + r.get(bits)));

    assertThat(runUntilItStarves(main)).containsExactly("refused", "new {1}");
    assertThat(byName).containsOnlyKeys("a");
    assertThat(shared.names).containsExactly("ann");
    assertThat(shared.sizes).containsExactly(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"java.util.Random is not a value", "it has more than 1000 items"})
  void aRefusalThatCannotBeUndoneEndsTheRun(String reason) {
    ReactorClass main = new ReactorClass("Main");
    Object object = reason.contains("Random") ? List.of(new Random(1)) : new int[1001];
    State<Object> held = main.stateFrom("held", Object.class, Expression.fresh(() -> object));
    refused(main, m -> m.get(held));

    assertThatThrownBy(() -> runUntilItStarves(main))
        .isInstanceOf(ReactionException.class)
        .hasMessageContainingAll("close the cycle", "the state held cannot be put back", reason);
  }

  @Test
  void aRefusalDropsWhatWasScheduledThroughAnInlet() {
    ReactorClass main = new ReactorClass("Main");
    Action<String> key = main.physicalAction("key", String.class);
    refused(main, m -> m.inlet(key).schedule("undone")).schedules(key);
    main.mutation(STARTUP).schedules(key).runs(m -> m.inlet(key).schedule("kept"));
    main.reaction(key).runs(r -> see(r.get(key)));

    assertThat(runUntilItStarves(main)).containsExactly("refused", "kept");
  }

  @Test
  void aChildKeepsTheArgumentsThatItWasCreatedWith() {
    ReactorClass wide = new ReactorClass("Wide");
    Parameter<int[]> sizes = wide.parameter("sizes", int[].class);
    Port<Integer> in = wide.input("in", Integer.class, sizes.map(all -> all[0]));
    wide.reaction(SHUTDOWN).reads(in).runs(r -> see(r, r.get(sizes)[0] + " " + r.width(in)));
    ReactorClass main = new ReactorClass("Main");
    State<int[]> next = main.state("next", int[].class, new int[] {0});
    main.mutation(main.timer("t", ms(0), ms(2)))
        .creates(wide)
        .runs(m -> m.create("w" + ++m.get(next)[0], wide, Map.of("sizes", m.get(next))));

    assertThat(traceOf(main, 3)).containsExactly("(3,0) 1 1", "(3,0) 2 2");
  }
}
