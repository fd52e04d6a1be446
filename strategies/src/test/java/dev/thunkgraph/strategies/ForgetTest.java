package dev.thunkgraph.strategies;

import static dev.thunkgraph.strategies.World.ASK;
import static dev.thunkgraph.strategies.World.JOIN;
import static dev.thunkgraph.strategies.World.PEEK;
import static dev.thunkgraph.strategies.World.READ;
import static dev.thunkgraph.strategies.World.SNEAK;
import static dev.thunkgraph.strategies.World.TOP;
import static dev.thunkgraph.strategies.World.VIA;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator1;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.store.Store;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What is forgotten runs again however it is reached, and the rest is still served. */
class ForgetTest {
  enum Kept {
    IN_MEMORY,
    IN_ONE_ENGINE,
    /** Each step has an engine of its own. */
    IN_THE_STORE,
    /** Likewise, and the records of the runs are collected between them. */
    WITH_NO_RECORDS
  }

  private static final Operator1<Long, Long> FIB = Operator.expanding("fib", ForgetTest::fib);
  private static final Operator1<List<Long>, Long> SUM =
      Operator.of("sum", (List<Long> two) -> two.get(0) + two.get(1));

  @TempDir Path folder;
  private World world;
  private Kept kept;
  private Engine engine;
  private String a;
  private String b;

  private static Thunk<Long> fib(Long n) {
    return n < 2 ? Thunk.value(n) : SUM.apply(Thunk.all(List.of(FIB.call(n - 1), FIB.call(n - 2))));
  }

  @BeforeEach
  void writeFiles() throws IOException {
    world = new World(folder);
    a = world.write("a", "a1");
    b = world.write("b", "b1");
  }

  @AfterEach
  void close() {
    engine.close();
  }

  private void open(Kept where) {
    kept = where;
    engine = (kept == Kept.IN_MEMORY ? Engine.builder().listener(world) : world.onDisk()).build();
  }

  private Engine engine() {
    if (kept == Kept.IN_THE_STORE || kept == Kept.WITH_NO_RECORDS) {
      engine.close();
      if (kept == Kept.WITH_NO_RECORDS) {
        try (Store store = Store.open(folder.resolve("store"))) {
          store.upkeep().collect(Long.MAX_VALUE, 0);
          assertThat(store.runs().numbers()).isEmpty();
        }
      }
      open(kept);
    }
    return engine;
  }

  private Tree tree(String text) throws IOException {
    return engine.snapshot(Path.of(world.write("tree/file", text)).getParent());
  }

  @ParameterizedTest
  @EnumSource
  void aThunkRunsAgainHoweverItIsReached(Kept where) throws IOException {
    open(where);
    Tree tree = tree("");
    Thunk<String> shared = JOIN.apply(READ.call(a), Thunk.value(""));
    Supplier<Thunk<List<String>>> ways =
        () ->
            Thunk.all(
                List.of(
                    READ.call(a),
                    shared,
                    JOIN.apply(shared, Thunk.value("")).named("label"),
                    VIA.call(a),
                    Thunk.any(List.of(VIA.call(a))),
                    Thunk.ifElse(Thunk.value(true), READ.call(a), Thunk.value("")),
                    ASK.call(tree, a)));
    assertThat(engine().force(ways.get())).containsOnly("a1");
    engine().force(READ.call(b));
    for (String text : List.of("a2", "a3")) {
      world.write("a", text);
      assertThat(engine().force(ways.get())).doesNotContain(text);
      engine().forget(READ.call(a));
      world.ran();
      assertThat(engine().force(ways.get())).containsOnly(text);
      assertThat(world.ran()).containsOnlyOnce("read");
      assertThat(engine().force(Thunk.all(List.of(ways.get(), READ.call(b))))).hasSize(2);
      assertThat(world.ran()).isEmpty();
    }
  }

  @ParameterizedTest
  @EnumSource
  void anOperatorRunsAgainForEveryArgument(Kept where) throws IOException {
    open(where);
    Thunk<String> both = JOIN.apply(VIA.call(a), READ.call(b));
    engine().force(both);
    world.write("a", "a2");
    world.write("b", "b2");
    engine().forget(READ);
    assertThat(engine().force(both)).isEqualTo("a2b2");
    world.ran();
    assertThat(engine().force(both)).isEqualTo("a2b2");
    assertThat(world.ran()).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void whatNeedsItRunsOnlyIfItsResultDiffers(Kept where) {
    open(where);
    Thunk<String> both = JOIN.apply(READ.call(a), READ.call(b));
    engine().force(both);
    world.ran();
    engine().forget(READ.call(a));
    assertThat(engine().force(both)).isEqualTo("a1b1");
    assertThat(world.ran()).containsExactly("read");
  }

  @ParameterizedTest
  @EnumSource(names = "WITH_NO_RECORDS", mode = EnumSource.Mode.EXCLUDE)
  void unrelatedExpansionsRacesAndTracesAreStillServed(Kept where) throws IOException {
    open(where);
    Thunk<?> unrelated =
        Thunk.all(
            List.of(FIB.call(10L), Thunk.any(List.of(PEEK.call(b))), SNEAK.call(tree(""), b)));
    engine().force(Thunk.all(List.of(unrelated, VIA.call(a))));
    world.ran();
    engine().forget(READ);
    engine().force(Thunk.all(List.of(unrelated, FIB.call(5L), SNEAK.call(tree("other"), b))));
    assertThat(world.ran()).isEmpty();
  }

  @Test
  void onDiskSoAreThoseAboveOtherThunksOfItsOperator() throws IOException {
    open(Kept.IN_THE_STORE);
    Thunk<?> all = Thunk.all(List.of(FIB.call(10L), VIA.call(b), ASK.call(tree(""), b)));
    engine().force(Thunk.all(List.of(all, VIA.call(a))));
    world.ran();
    engine().forget(READ.call(a));
    engine().forget(FIB.call(8L));
    engine().force(all);
    assertThat(world.ran()).containsExactly("fib", "fib", "fib");
  }

  @ParameterizedTest
  @EnumSource
  void aThunkOfOtherThunksLosesItsCall(Kept where) throws IOException {
    open(where);
    Supplier<Thunk<String>> built = () -> READ.apply(JOIN.apply(JOIN.call(a, ""), Thunk.value("")));
    engine().force(built.get());
    engine().force(READ.call(b));
    world.write("a", "a2");
    world.ran();
    engine().forget(built.get());
    assertThat(engine().force(READ.call(a))).isEqualTo("a2");
    assertThat(engine().force(built.get())).isEqualTo("a2");
    if (where != Kept.WITH_NO_RECORDS) {
      engine().force(READ.call(b));
    }
    assertThat(world.ran()).containsExactly("read");
  }

  @ParameterizedTest
  @EnumSource
  void anExpansionAndAnAskingBodyRunAgain(Kept where) throws IOException {
    open(where);
    engine().force(Thunk.all(List.of(PEEK.call(a), TOP.call(tree("1"), a))));
    world.write("a", "a2");
    Tree other = tree("2");
    assertThat(engine().force(TOP.call(other, a))).isEqualTo("a1a1");
    engine().forget(PEEK.call(a));
    engine().forget(SNEAK.call(other, a));
    assertThat(engine().force(PEEK.call(a))).isEqualTo("a2");
    assertThat(engine().force(TOP.call(other, a))).isEqualTo("a1a2");
    assertThat(engine().force(TOP.call(tree("1"), a))).isEqualTo("a1a2");
  }

  @ParameterizedTest
  @EnumSource(names = {"IN_MEMORY", "IN_ONE_ENGINE"})
  void aRootThatIsUnderWayLeavesNothingOfTheOldResult(Kept where) throws Exception {
    open(where);
    engine.force(READ.call(a));
    Gate gate = new Gate("!");
    Thunk<String> both = JOIN.apply(READ.call(a), gate.thunk());
    Computation<String> earlier = engine.submit(both);
    gate.awaitEntry();
    world.write("a", "a2");
    engine.forget(READ.call(a));
    Computation<String> later = engine.submit(both);
    gate.open();
    assertThat(earlier.future().get()).isIn("a1!", "a2!");
    assertThat(later.future().get()).isEqualTo("a2!");
    assertThat(engine.force(both)).isEqualTo("a2!");
    assertThat(gate.entries()).isEqualTo(1);
    if (where == Kept.IN_ONE_ENGINE) {
      kept = Kept.IN_THE_STORE;
      assertThat(engine().force(both)).isEqualTo("a2!");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"IN_MEMORY", "IN_ONE_ENGINE"})
  void aRunThatBeganBeforeIsNotKept(Kept where) throws Exception {
    open(where);
    Gate gate = new Gate("!");
    Thunk<String> thunk = gate.thunk();
    Computation<String> earlier = engine.submit(thunk);
    gate.awaitEntry();
    engine.forget(thunk);
    gate.open();
    earlier.future().get();
    engine.force(thunk);
    engine.force(thunk);
    assertThat(gate.entries()).isEqualTo(2);
  }

  @ParameterizedTest
  @EnumSource
  void anyGraphGivesWhatItsFilesNowHold(Kept where) throws IOException {
    open(where);
    Random random = new Random(Long.getLong("seed", 1));
    Tree tree = tree("");
    List<Thunk<String>> thunks = new ArrayList<>();
    List<List<String>> files = new ArrayList<>();
    for (int i = 0; i < 60; i++) {
      String file = world.write("f" + i % 6, "0");
      int left = random.nextInt(Math.max(1, i));
      int right = random.nextInt(Math.max(1, i));
      int kind = random.nextInt(i < 6 ? 3 : 6);
      List<String> read = new ArrayList<>(kind < 3 ? List.of(file) : files.get(left));
      read.addAll(kind > 3 ? files.get(right) : List.of());
      files.add(read);
      thunks.add(
          switch (kind) {
            case 0 -> READ.call(file);
            case 1 -> VIA.call(file);
            case 2 -> ASK.call(tree, file);
            case 3 -> Thunk.any(List.of(thunks.get(left)));
            default -> JOIN.apply(thunks.get(left), thunks.get(right));
          });
    }
    for (int round = 1; round <= 8; round++) {
      Engine now = engine();
      for (int i : random.ints(15, 0, thunks.size()).toArray()) {
        StringBuilder expected = new StringBuilder();
        for (String file : files.get(i)) {
          expected.append(World.read(file));
        }
        assertThat(now.force(thunks.get(i))).isEqualTo(expected.toString());
      }
      engine().forget(READ.call(world.write("f" + random.nextInt(6), "" + round)));
    }
  }

  @Test
  void aClosedEngineRefuses() {
    open(Kept.IN_MEMORY);
    engine.forget(Thunk.value(1));
    engine.close();
    assertThatThrownBy(() -> engine.forget(READ)).hasMessage("the engine is closed");
  }

  @ParameterizedTest
  @EnumSource
  void aThunkThatWasNeverForcedDropsTheCallThatItComesTo(Kept where) throws IOException {
    open(where);
    engine().force(World.READ.call(a));
    world.write("a", "a2");
    Thunk<String> indirect = World.READ.apply(World.JOIN.call(a, ""));

    engine().forget(indirect);

    assertThat(engine().force(indirect)).isEqualTo("a2");
  }
}
