package dev.thunkgraph.properties;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.strategies.Computation;
import dev.thunkgraph.strategies.Engine;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.Tag;
import net.jqwik.api.Tuple;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.lifecycle.AddLifecycleHook;
import net.jqwik.api.statistics.Statistics;

/** Asking programs under histories of edits. */
@AddLifecycleHook(Seeded.class)
class AskingHistoriesTest {
  /** {@code changes} are to the world. With no edit, the tree is the very same. */
  record Round(List<Sources.Edit> edits, List<Integer> changes) {}

  /** Each round makes some edits, and then forces module 0. Every trace of 16 rounds is kept. */
  @Provide
  Arbitrary<List<Round>> histories() {
    return historiesOf(Script.VERBS, 1, 0);
  }

  @Provide
  Arbitrary<List<Round>> lookingHistories() {
    return historiesOf(
        ImmutableList.copyOf(Iterables.concat(Script.VERBS, Script.LOOKING_VERBS)), 0, 1);
  }

  @Provide
  Arbitrary<List<Round>> anyHistories() {
    return Arbitraries.oneOf(histories(), lookingHistories());
  }

  /**
   * In half of these most words ask or look, so that the members of a cycle go on to see the world.
   */
  @Provide
  Arbitrary<List<Round>> entangledHistories() {
    return Arbitraries.oneOf(
        anyHistories(), historiesOf(Lists.charactersOf("gggaaappp+erootuq"), 3, 1));
  }

  private static Arbitrary<List<Round>> historiesOf(
      List<Character> verbs, int leastEdits, int mostChanges) {
    Arbitrary<String> word =
        Combinators.combine(Arbitraries.of(verbs), Picks.below(4))
            .as((verb, number) -> verb + "" + number);
    Arbitrary<String> text = word.list().ofMaxSize(4).map(words -> String.join(" ", words));
    Arbitrary<Integer> folder = Picks.below(Script.COUNT / 2);
    Arbitrary<Sources.Edit> edit =
        Arbitraries.frequencyOf(
            Tuple.of(
                12,
                Combinators.combine(Arbitraries.integers().between(0, Script.COUNT - 1), text)
                    .<Sources.Edit>as(Sources.Write::new)),
            Tuple.of(1, folder.<Sources.Edit>map(Sources.RemoveFolder::new)),
            Tuple.of(1, Combinators.combine(folder, folder).<Sources.Edit>as(Sources.Link::new)));
    return Picks.list(
        Combinators.combine(
                Picks.list(edit, leastEdits, 4), Picks.list(Picks.below(4), 0, mostChanges))
            .as(Round::new),
        4,
        16);
  }

  @Property(tries = 300)
  void exactlyTheBodiesWithNewAnswersRun(
      @ForAll("histories") List<Round> history, @ForAll @IntRange(min = 1, max = 3) int threads) {
    Rounds rounds = new Rounds();
    try (Engine engine = Engine.builder().threads(threads).build()) {
      history.forEach(round -> rounds.check(round, engine));
    }
    cover("a body with new answers ran beside one that was spared", rounds.wasMixed, 30);
    cover("a link led to a file", rounds.hadLink, 30);
  }

  @Property(tries = 100)
  void aBodyRunsWhenWhatItSawOfTheWorldIsNewOrUncached(
      @ForAll("lookingHistories") List<Round> history,
      @ForAll @IntRange(min = 1, max = 3) int threads) {
    Rounds rounds = new Rounds();
    try (Engine engine = Engine.builder().threads(threads).build()) {
      history.forEach(round -> rounds.check(round, engine));
    }
    cover("a result changed with no edit", rounds.changedWithoutEdit, 5);
  }

  @Property(tries = 10)
  @Tag("slow")
  void tracesOutliveTheEngine(@ForAll("anyHistories") List<Round> history) throws Exception {
    try (Scratch scratch = Scratch.create()) {
      Rounds rounds = new Rounds();
      for (Round round : history) {
        try (Engine engine = Engine.open(scratch.folder())) {
          rounds.check(round, engine);
        }
      }
    }
  }

  @Example
  void aStoredTraceHoldsAgainWhenTheWorldChangesBack() throws Exception {
    tracesOutliveTheEngine(
        List.of(
            new Round(List.of(new Sources.Write(0, "o1")), List.of()),
            new Round(List.of(), List.of(1)),
            new Round(List.of(), List.of(3))));
  }

  @Example
  void replaysInOneWorldDoNotPushOutTheTraceOfAnother() throws Exception {
    Rounds rounds = new Rounds();
    try (Scratch scratch = Scratch.create()) {
      try (Engine engine = Engine.open(scratch.folder())) {
        rounds.check(new Round(List.of(new Sources.Write(0, "o1 l0")), List.of()), engine);
        rounds.check(new Round(List.of(new Sources.Write(1, "+0")), List.of()), engine);
        for (int edit = 1; edit <= 20; edit++) {
          List<Integer> changes = edit == 1 ? List.of(1) : List.of();
          rounds.check(new Round(List.of(new Sources.Write(1, "+" + edit)), changes), engine);
        }
      }
      try (Engine engine = Engine.open(scratch.folder())) {
        rounds.check(new Round(List.of(), List.of(3)), engine);
      }
    }
  }

  @Property(tries = 60)
  void anEngineWithLittleRoomGivesRightResults(
      @ForAll("anyHistories") List<Round> history, @ForAll @IntRange(max = 8) int kibibytes) {
    Rounds rounds = new Rounds();
    try (Engine engine = Engine.builder().threads(2).maxSize((long) kibibytes << 10).build()) {
      for (Round round : history) {
        rounds.begin(round);
        assertThat(engine.force(rounds.root(0, rounds.sources, engine)))
            .isEqualTo(rounds.expected(rounds.sources));
      }
    }
  }

  @Property(tries = 60)
  void oneRootMayAskAboutTwoTrees(@ForAll("anyHistories") List<Round> history) {
    Rounds rounds = new Rounds();
    try (Engine engine = Engine.builder().threads(2).build()) {
      for (Round round : history) {
        Sources before = rounds.sources;
        rounds.begin(round);
        List<Sources> both =
            history.size() % 2 == 0
                ? List.of(before, rounds.sources)
                : List.of(rounds.sources, before);
        assertThat(
                engine.force(
                    Thunk.all(both.stream().map(each -> rounds.root(0, each, engine)).toList())))
            .isEqualTo(both.stream().map(each -> rounds.expected(each)).toList());
      }
    }
  }

  @Property(tries = 60)
  void rootsOnDifferentTreesMayOverlap(@ForAll("anyHistories") List<Round> history)
      throws Exception {
    Rounds rounds = new Rounds();
    try (Engine engine = Engine.builder().threads(3).build()) {
      for (List<Round> overlapping : Lists.partition(history, 3)) {
        overlapping.forEach(round -> round.changes().forEach(rounds.script.world::change));
        Map<Computation<Integer>, Integer> expected = new LinkedHashMap<>();
        for (Round round : overlapping) {
          rounds.sources = rounds.sources.after(round.edits());
          expected.put(
              engine.submit(rounds.root(0, rounds.sources, engine)),
              rounds.expected(rounds.sources));
          Probe.dawdle();
        }
        for (Map.Entry<Computation<Integer>, Integer> root : expected.entrySet()) {
          assertThat(EngineReplay.await(root.getKey()))
              .isEqualTo(new Outcome.Gave(root.getValue(), false));
        }
      }
    }
  }

  @Property(tries = 150)
  void withCaughtCyclesAResultIsThatOfAnEmptyStore(@ForAll("anyHistories") List<Round> history) {
    Rounds rounds = new Rounds(true);
    try (Engine used = Engine.builder().threads(2).build()) {
      for (Round round : history) {
        rounds.begin(round);
        assertThat(used.force(rounds.root(0, rounds.sources, used))).isEqualTo(rounds.alone(0));
      }
    }
  }

  @Property(tries = 40)
  void aCaughtCycleGivesTheSameValueWhateverElseRuns(
      @ForAll("entangledHistories") List<Round> history, @ForAll long seed) throws Exception {
    Rounds rounds = new Rounds(true);
    Random random = new Random(seed);
    try (Engine used = Engine.builder().threads(3).build()) {
      for (Round round : history) {
        Sources before = rounds.sources;
        rounds.begin(round);
        Computation<Integer> cancelled =
            used.submit(
                rounds.root(
                    random.nextInt(Script.COUNT),
                    random.nextBoolean() ? before : rounds.sources,
                    used));
        List<Integer> modules = random.ints(2, 0, Script.COUNT).boxed().toList();
        List<Computation<Integer>> roots = new ArrayList<>();
        for (int module : modules) {
          Probe.dawdle();
          roots.add(used.submit(rounds.root(module, rounds.sources, used)));
          cancelled.cancel();
        }
        for (int i = 0; i < roots.size(); i++) {
          assertThat(EngineReplay.await(roots.get(i)))
              .as("module %d of %s", modules.get(i), rounds.sources)
              .isEqualTo(new Outcome.Gave(rounds.alone(modules.get(i)), false));
        }
      }
    }
    cover("a cycle was caught", rounds.script.hasCaughtCycle, 30);
  }

  private static void cover(String label, boolean isReached, int leastPercent) {
    Statistics.label(label)
        .collect(isReached)
        .coverage(coverage -> coverage.check(true).percentage(share -> share > leastPercent));
  }

  /** The sources so far, and every series of answers that each module has had. */
  private static final class Rounds {
    final Script script;
    final Set<NaiveContext.Answers> seen = new HashSet<>();
    Sources sources = Sources.EMPTY;
    int lastResult = -1;
    boolean wasMixed;
    boolean hadLink;
    boolean changedWithoutEdit;

    Rounds() {
      this(false);
    }

    Rounds(boolean hasCycles) {
      script = new Script(hasCycles);
    }

    void begin(Round round) {
      sources = sources.after(round.edits());
      round.changes().forEach(script.world::change);
    }

    Thunk<Integer> root(int module, Sources in, Engine engine) {
      return script.operator(module).call(in.putIn(engine.content()), module);
    }

    int expected(Sources in) {
      return NaiveContext.evaluate(script, 0, in, new HashSet<>());
    }

    int alone(int module) {
      try (Engine empty = Engine.builder().threads(1).build()) {
        return empty.force(root(module, sources, empty));
      }
    }

    void check(Round round, Engine engine) {
      begin(round);
      Set<NaiveContext.Answers> reached = new HashSet<>();
      int expected = NaiveContext.evaluate(script, 0, sources, reached);
      List<Integer> due =
          reached.stream()
              .filter(answers -> answers.isUncached() || seen.add(answers))
              .map(NaiveContext.Answers::module)
              .toList();

      script.finished.clear();
      assertThat(engine.force(root(0, sources, engine))).isEqualTo(expected);
      assertThat(script.finished).containsExactlyInAnyOrderElementsOf(due);
      wasMixed |= !due.isEmpty() && due.size() < reached.size();
      hadLink |=
          sources.links().keySet().stream()
              .anyMatch(folder -> sources.files().containsKey(sources.follow(folder + "/0")));
      changedWithoutEdit |= round.edits().isEmpty() && lastResult >= 0 && lastResult != expected;
      lastResult = expected;
    }
  }
}
