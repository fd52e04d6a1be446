package dev.thunkgraph.reactors;

import static dev.thunkgraph.reactors.Lifecycle.SHUTDOWN;
import static dev.thunkgraph.reactors.Lifecycle.STARTUP;
import static dev.thunkgraph.reactors.Observed.ms;
import static dev.thunkgraph.reactors.Observed.only;
import static dev.thunkgraph.reactors.Parts.atStartup;
import static dev.thunkgraph.reactors.Parts.chain;
import static dev.thunkgraph.reactors.Parts.in;
import static dev.thunkgraph.reactors.Parts.out;
import static dev.thunkgraph.reactors.Parts.sink;
import static dev.thunkgraph.reactors.Parts.times;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thunkgraph.strategies.Engine;
import java.math.BigInteger;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Programs that are wrong, and what is said of them. */
class ChecksTest {
  private static void assertRefused(ReactorClass main, String... parts) {
    assertThatThrownBy(() -> Program.of(main))
        .isInstanceOf(ProgramException.class)
        .hasMessageContainingAll(parts);
  }

  private static void assertFails(ReactorClass main, String... parts) {
    try (Engine engine = Engine.inMemory()) {
      assertThatThrownBy(() -> Program.of(main).on(engine).fast().timeout(ms(50)).run())
          .hasMessageContainingAll(parts);
    }
  }

  @Test
  void typesAndWidthsMustMatch() {
    ReactorClass text = new ReactorClass("Text");
    Port<String> in = text.input("in", String.class);
    ReactorClass main = new ReactorClass("Main");
    main.connect(
        List.of(out(main.child("a", atStartup(1)))), List.of(main.child("b", text).port(in)));
    assertRefused(
        main, "Main: a.out carries java.lang.Integer", "b.in, which takes java.lang.String");

    ReactorClass wide = new ReactorClass("Wide");
    wide.connect(out(wide.bank("a", atStartup(1), 2)), in(wide.bank("b", sink("b"), 3)));
    assertRefused(wide, "Wide: the connection a.out -> b.in has a width of 2 on the left, but 3");
  }

  @Test
  void aPortHasOneWriter() {
    ReactorClass main = chain(atStartup(1), sink("sink"));
    Port<Integer> in = in((Child) main.find("c1").orElseThrow());
    main.connect(out(main.child("other", atStartup(2))), in);
    assertRefused(main, "Main: c1.in has two writers: c0.out and other.out");

    ReactorClass mixed = chain(atStartup(1), sink("sink"));
    mixed.reaction(STARTUP).writes(in((Child) mixed.find("c1").orElseThrow()));
    assertRefused(mixed, "Main: c1.in has two writers: reaction 1 and c0.out");
  }

  @Test
  void aMutationCannotAddASecondWriter() {
    ReactorClass source = atStartup(2);
    ReactorClass main = chain(atStartup(1), sink("sink"));
    main.mutation(STARTUP)
        .creates(source)
        .runs(m -> m.connect(out(m.create("other", source)), in(m.child("c1").orElseThrow())));

    assertFails(main, "mutation 1 of main (Main) failed at (0 s, 0)", "c1.in has two writers");
  }

  @ParameterizedTest
  @CsvSource({
    "0, reaction 1 sets out, an effect",
    "1, reaction 1 uses in, a source",
    "2, reaction 1 schedules a, an effect",
    "3, reaction 1 enters Other, an effect"
  })
  void whatIsNotDeclaredCannotBeTouched(int use, String what, String as) {
    ReactorClass type = new ReactorClass("Sloppy");
    Port<Integer> in = type.input("in", Integer.class);
    Port<Integer> out = type.output("out", Integer.class);
    Action<Boolean> a = type.action("a");
    type.initialMode("First");
    Mode other = type.mode("Other");
    type.reaction(type.timer("t", ms(7), ms(0)))
        .runs(
            r -> {
              switch (use) {
                case 0 -> r.set(out, 1);
                case 1 -> r.isPresent(in);
                case 2 -> r.schedule(a);
                default -> r.enter(other);
              }
            });

    assertFails(
        chain(type),
        "main.c0 (Sloppy) failed at (7 ms, 0)",
        what + ", which it does not declare as " + as);
  }

  @Test
  void aContextIsOfNoUseAfterItsReaction() {
    ReactorClass main = new ReactorClass("Main");
    State<Context> kept = main.state("kept", Context.class);
    main.reaction(STARTUP).runs(r -> r.set(kept, r));
    main.reaction(SHUTDOWN).runs(r -> r.get(kept).get(kept));

    assertFails(main, "the context of reaction 1 is used after it has returned");
  }

  @Test
  void recursionMustPassThroughAModeOrAMutation() {
    ReactorClass a = new ReactorClass("A");
    ReactorClass b = new ReactorClass("B");
    a.child("b", b);
    b.initialMode("First").child("a", a);

    assertRefused(a, "unfolds without end", "A.b", "B.a");
  }

  @Test
  void aMutationThatNeverStopsUnfoldingIsNamed() {
    ReactorClass type = new ReactorClass("Endless");
    type.mutation(STARTUP).creates(type).runs(m -> m.create("next", type));

    assertFails(
        type, "Endless: main.next.next", "unfolds without end: reactors may nest 1000 deep");
  }

  @Test
  void soIsAModeThatNeverStops() {
    ReactorClass type = new ReactorClass("Endless");
    Mode first = type.initialMode("First");
    Mode deeper = type.mode("Deeper");
    deeper.child("next", type);
    first.reaction(STARTUP).enters(deeper).runs(r -> r.enter(deeper));

    assertFails(type, "Endless: main.next.next", "unfolds without end");
  }

  @Test
  void aTreeIsCheckedByItsClassesAndRefusedWhereItCannotFit() {
    ReactorClass tree = times(1);
    for (int height = 1; height <= 40; height++) {
      ReactorClass parent = new ReactorClass("Tree" + height);
      Child left = parent.child("left", tree);
      Child right = parent.child("right", tree);
      parent.connect(parent.input("in", Integer.class), in(left));
      parent.connect(out(left), in(right));
      parent.connect(out(right), parent.output("out", Integer.class));
      tree = parent;
    }
    Program program = Program.of(tree);

    assertThat(program.instances()).isEqualTo(BigInteger.TWO.pow(41).subtract(BigInteger.ONE));
    assertThat(program.causality(tree)).isEqualTo(Map.of("out", Set.of("in")));
    assertFails(tree, "Tree40: main is too large", "2199023255551 instances");
  }

  @Test
  void theInterfaceOfARecursiveClassIsTheLeastFixpoint() {
    ReactorClass type = new ReactorClass("Swap");
    Port<Integer> a = type.input("a", Integer.class);
    Port<Integer> b = type.input("b", Integer.class);
    Port<Integer> c = type.input("c", Integer.class);
    Port<Integer> out = type.output("out", Integer.class);
    type.initialMode("Leaf").connect(a, out);
    Mode deeper = type.mode("Deeper");
    Child below = deeper.child("below", type);
    deeper.connect(List.of(b, a, c), List.of(below.port(a), below.port(b), below.port(c)));
    deeper.connect(below.port(out), out);

    assertThat(Program.of(type).causality(type)).isEqualTo(Map.of("out", Set.of("a", "b")));
  }

  @Test
  void aClassThatOnlyAMutationCreatesIsCheckedToo() {
    ReactorClass ring = new ReactorClass("Ring");
    Child only = ring.child("only", times(1));
    ring.connect(out(only), in(only));
    ReactorClass main = new ReactorClass("Main");
    main.mutation(STARTUP).creates(ring);

    assertRefused(main, "Ring: a causality cycle: only.in -> only.out -> only.in");
  }

  @Test
  void moreChannelsThanAPlanHoldsAreRefusedBeforeAnyIsMade() {
    ReactorClass wide = new ReactorClass("Wide");
    wide.input("in", Integer.class, Expression.of(1000));
    ReactorClass main = new ReactorClass("Main");
    main.bank("all", wide, 1_000_000);

    assertRefused(main, "Main: ", "children and channels", "nest them");
  }

  /** Tables of each reaction by each port would take gigabytes. */
  @Test
  void aClassWithManyReactionsAndSingleChannelsIsCheckedInLinearSpace() {
    int count = 25_000;
    ReactorClass main = new ReactorClass("Main");
    Port<Integer> in = main.input("in", Integer.class, Expression.of(count));
    for (int i = 0; i < count; i++) {
      main.reaction(main.action("a" + i));
      main.connect(in.channel(i), main.output("o" + i, Integer.class));
    }

    assertThat(Program.of(main).causality(main)).hasSize(count).containsEntry("o9", Set.of("in"));
  }
}
