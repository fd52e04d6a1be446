package dev.thunkgraph.reactors;

import static dev.thunkgraph.reactors.Lifecycle.SHUTDOWN;
import static dev.thunkgraph.reactors.Lifecycle.STARTUP;
import static dev.thunkgraph.reactors.Observed.ms;
import static dev.thunkgraph.reactors.Observed.see;
import static dev.thunkgraph.reactors.Observed.traceOf;
import static dev.thunkgraph.reactors.Parts.chain;
import static dev.thunkgraph.reactors.Parts.in;
import static dev.thunkgraph.reactors.Parts.out;
import static dev.thunkgraph.reactors.Parts.times;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thunkgraph.graph.Content;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator1;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.reactors.snapshot.SnapshotFormat;
import dev.thunkgraph.reactors.state.MutableValues;
import dev.thunkgraph.reactors.state.StateBackup;
import dev.thunkgraph.reactors.state.ValueWeight;
import dev.thunkgraph.strategies.Engine;
import dev.thunkgraph.testing.Exit;
import dev.thunkgraph.testing.Jvm;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CheckpointsTest {
  record Basket(String owner, List<Integer> items) {}

  private static final AtomicInteger RUNS = new AtomicInteger();
  private static final Operator1<Integer, Integer> SQUARE =
      Operator.of(
          "square",
          (Integer n) -> {
            RUNS.incrementAndGet();
            return n * n;
          });

  @Test
  void stateThatChangesInPlaceComesBackAsItWas() {
    ReactorClass type = new ReactorClass("Collector");
    State<ArrayDeque<Integer>> queue = type.state("queue", ArrayDeque.class, new ArrayDeque<>());
    State<Map<String, Basket>> baskets = type.state("baskets", Map.class, new LinkedHashMap<>());
    State<int[][]> grid = type.state("grid", int[][].class, new int[][] {{0}, {0}});
    State<StringBuilder> text =
        type.stateFrom("text", StringBuilder.class, Expression.fresh(() -> new StringBuilder()));
    type.reaction(type.timer("t", ms(0), ms(1)))
        .runs(
            r -> {
              int n = (int) r.elapsed().toMillis();
              r.get(queue).addFirst(n);
              r.get(baskets)
                  .computeIfAbsent(n % 2 == 0 ? "z" : "a", it -> new Basket(it, new ArrayList<>()))
                  .items
                  .add(n);
              r.get(grid)[n % 2][0] += n;
              r.get(text).append(n);
            });
    type.reaction(SHUTDOWN)
        .runs(
            r ->
                see(
                    r,
                    r.get(queue)
                        + " "
                        + r.get(baskets).values()
                        + " "
                        + r.get(grid)[1][0]
                        + " "
                        + r.get(text)));
    ReactorClass main = new ReactorClass("Main");
    main.bank("twins", type, 2);
    String expected =
        "(3,0) [3, 2, 1, 0] [Basket[owner=z, items=[0, 2]], Basket[owner=a, items=[1, 3]]] 4 0123";

    assertThat(traceOf(main, 3)).containsExactly(expected, expected);
  }

  @Test
  void aHashTableComesBackInItsOrderWhateverItsCapacity() {
    Map<Integer, Integer> merged = new HashMap<>();
    for (int key = 0; key < 13; key++) {
      merged.merge(key * 12, key, Integer::sum);
    }
    Set<Integer> roomy = new HashSet<>(1024);
    roomy.addAll(List.of(1, 16));
    for (Object table : List.of(merged, roomy, new HashMap<>(Map.of(1, "a", 4, "b")))) {
      ReactorClass type = new ReactorClass("Holder").version("1");
      State<Object> held = type.state("held", Object.class);
      type.reaction(STARTUP).runs(r -> r.set(held, table));
      try (Engine engine = Engine.inMemory();
          Execution first = Program.of(type).on(engine).fast().start()) {
        first.step();
        try (Execution second = first.fork()) {
          assertThat(second.state("main", held).orElseThrow())
              .isNotSameAs(table)
              .hasToString(table.toString());
        }
      }
    }
  }

  /** Copies that are made at any time must go on to iterate as the original does. */
  @Test
  @SuppressWarnings("unchecked")
  void aCopyOfAHashTableKeepsItsOrderThroughLaterChanges() {
    Random random = new Random(1);
    for (int round = 0; round < 200; round++) {
      int capacity = random.nextInt(300);
      float load = List.of(0.75f, 0.75f, 0.3f, 9f).get(random.nextInt(4));
      // Multiples of a large power of two share their bins, which become trees.
      int spacing = 1 << random.nextInt(11);
      Map<Integer, Integer> map = round % 3 == 0 ? new HashMap<>() : new HashMap<>(capacity, load);
      Set<Integer> set = round % 3 == 0 ? new HashSet<>() : new HashSet<>(capacity, load);
      Map<Integer, Integer> mapCopy = new HashMap<>();
      Set<Integer> setCopy = new HashSet<>();
      for (int step = 0; step < 150; step++) {
        if (step == 0 || random.nextInt(10) == 0) {
          mapCopy = (Map<Integer, Integer>) MutableValues.copy(step == 0 ? map : mapCopy);
          setCopy = (Set<Integer>) MutableValues.copy(step == 0 ? set : setCopy);
        }
        int key = spacing * random.nextInt(64);
        int change = random.nextInt(40);
        change(map, set, change, key);
        change(mapCopy, setCopy, change, key);
        assertThat(mapCopy + " " + setCopy).isEqualTo(map + " " + set);
      }
    }
  }

  /** Without the module {@code jdk.unsupported}, no private field of the JDK can be reached. */
  @Test
  void aJvmThatHidesTheLayoutOfAHashTableStillRestoresItsItems() throws Exception {
    ProcessBuilder java = Jvm.java("--limit-modules=java.se", HiddenLayout.class.getName());

    assertThat(Exit.of(java).output().strip()).isEqualTo("{1=[2]} {1=[2]} false false");
  }

  static final class HiddenLayout {
    public static void main(String[] args) {
      Map<Integer, Set<Integer>> map = new HashMap<>(256);
      map.put(1, new HashSet<>(List.of(2)));
      Object copy = MutableValues.copy(map);
      StateBackup backup = new StateBackup(map);
      map.values().forEach(Set::clear);
      map.put(3, Set.of());
      backup.restore();
      Object view = Collections.unmodifiableList(new ArrayList<>());
      System.out.println(copy + " " + map + " " + freezesExactly(map) + " " + freezesExactly(view));
    }

    private static boolean freezesExactly(Object object) {
      ValueWeight weight = new ValueWeight(1 << 20);
      return weight.add(object) && weight.freezesExactly();
    }
  }

  private static void change(Map<Integer, Integer> map, Set<Integer> set, int change, int key) {
    if (change == 0) {
      map.clear();
      set.removeIf(item -> item < key);
    } else if (change < 3) {
      map.putAll(new TreeMap<>(Map.of(key, 1, key + 5, 2)));
    } else if (change < 12) {
      map.remove(key);
      set.remove(key);
    } else {
      map.merge(key, 1, Integer::sum);
      set.add(key);
    }
  }

  @Test
  void aCheckpointIsRefusedOnceCapturedStateDiffersFromIt() {
    long[] count = {0};
    ReactorClass type = new ReactorClass("Counter");
    Port<Long> out = type.output("out", Long.class);
    type.reaction(type.timer("t", ms(0), ms(1))).writes(out).runs(r -> r.set(out, count[0]));
    try (Engine engine = Engine.inMemory()) {
      Launch launch = Program.of(type).on(engine).fast();
      try (Execution execution = launch.start()) {
        execution.step();
        execution.checkpoint();
        count[0] = 5;
        execution.step();
        Tree later = execution.checkpoint();
        launch.resume(later).close();

        count[0] = 0;
        assertThatThrownBy(() -> Program.of(type).on(engine).resume(later))
            .isInstanceOf(ProgramException.class)
            .hasMessageContaining("has changed while the program ran");
      }
    }
  }

  private static Object troublesome(String kind) {
    List<Object> shared = new ArrayList<>();
    return switch (kind) {
      case "thread" -> List.of(Thread.currentThread());
      case "shared" -> List.of(shared, shared);
      case "viewed" -> List.of(Collections.unmodifiableList(shared.subList(0, 0)), shared);
      default -> Collections.synchronizedSet(new LinkedHashSet<>());
    };
  }

  @ParameterizedTest
  @CsvSource({
    "thread, java.lang.Thread is not a value",
    "shared, also held elsewhere",
    "viewed, also held elsewhere",
    "other, cannot be restored"
  })
  void stateThatCannotBeEncodedIsNamedAndTheRunGoesOn(String kind, String reason) {
    ReactorClass type = new ReactorClass("Holder");
    State<Object> held = type.state("held", Object.class);
    type.reaction(type.timer("t", ms(0), ms(1)))
        .runs(r -> r.set(held, r.elapsed().isZero() ? troublesome(kind) : 7));
    try (Engine engine = Engine.inMemory();
        Execution execution = Program.of(chain(type.version("1"))).on(engine).fast().start()) {
      execution.step();
      assertThatThrownBy(execution::checkpoint)
          .isInstanceOf(ProgramException.class)
          .hasMessageContainingAll("the state held of main.c0 (Holder) cannot be encoded", reason);

      execution.step();
      assertThat(execution.fork().state("main.c0", held)).contains(7);
    }
  }

  private static ReactorClass adder(int bonus) {
    ReactorClass type = new ReactorClass("Adder").pure();
    Port<Integer> in = type.input("in", Integer.class);
    Port<Integer> out = type.output("out", Integer.class);
    State<Integer> total = type.state("total", Integer.class, 0);
    type.reaction(in)
        .writes(out)
        .runs(
            r -> {
              RUNS.incrementAndGet();
              r.set(total, r.get(total) + Math.abs(100 / r.get(in)) + bonus);
              r.set(out, r.get(total));
            });
    return type;
  }

  private static PortEvent input(long millis, int value) {
    return new PortEvent(Tag.at(ms(millis)), "in", 0, value);
  }

  @Test
  void aForkHasAFutureOfItsOwn() {
    List<Object> outputs = new ArrayList<>();
    try (Engine engine = Engine.inMemory();
        Execution first =
            Program.of(adder(0))
                .on(engine)
                .fast()
                .onOutput(it -> outputs.add(it.value()))
                .start()) {
      first.send(input(1, 100));
      first.send(input(3, 50));
      first.advanceTo(Tag.endOf(ms(1)));
      Execution second = first.fork();
      second.send(input(2, 10));
      first.run();
      second.run();

      assertThat(outputs).containsExactly(1, 3, 11, 13);
      assertThat(second.id()).isNotEqualTo(first.id());
    }
  }

  @Test
  void equalInstancesShareASnapshotAndACheckpointRewritesOnlyWhatChanged() {
    ReactorClass main = new ReactorClass("Main");
    Child bank = main.bank("bank", adder(0), 3);
    main.connect(main.input("in", Integer.class), in(bank).channel(1));
    try (Engine engine = Engine.inMemory();
        Execution execution = Program.of(main).on(engine).fast().start()) {
      execution.step();
      Map<String, TreeEntry> before = engine.content().list(execution.checkpoint());
      execution.send(input(1, 5));
      execution.step();
      Map<String, TreeEntry> after = engine.content().list(execution.checkpoint());

      assertThat(List.of(before.get("bank[1]"), after.get("bank[0]"), after.get("bank[2]")))
          .containsOnly(before.get("bank[0]"));
      assertThat(after.get("bank[1]")).isNotEqualTo(before.get("bank[1]"));
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void enginesOnOneStoreTakeTurnsAtAName(boolean byClosingTheEngine, @TempDir Path store)
      throws Exception {
    Program program = Program.of(adder(0));
    CompletableFuture<String> notice = new CompletableFuture<>();
    try (Engine first = Engine.open(store);
        Engine second = Engine.builder().store(store).onWait(notice::complete).build()) {
      Execution earlier = program.on(first).fast().savedAs("sums").start();
      program.on(first).savedAs("sums").start().close();
      program.on(second).savedAs("another").start().close();
      CompletableFuture<Tag> resumed =
          CompletableFuture.supplyAsync(
              () -> {
                try (Execution later = program.on(second).fast().savedAs("sums").resumeOrStart()) {
                  return later.tag();
                }
              });
      assertThat(CompletableFuture.anyOf(notice, resumed).get().toString())
          .contains("waiting", "sums");

      earlier.send(input(1, 25));
      earlier.advanceTo(Tag.endOf(ms(1)));
      earlier.checkpoint();
      (byClosingTheEngine ? first : earlier).close();
      assertThat(resumed.get()).isEqualTo(Tag.at(ms(1)));
    }
  }

  @Test
  void aFailureAndACollectionLeaveTheLastCheckpointGood(@TempDir Path store) {
    Program program = Program.of(adder(0));
    try (Engine engine = Engine.open(store);
        Execution execution = program.on(engine).fast().savedAs("sums").resumeOrStart()) {
      execution.send(input(1, 25));
      execution.advanceTo(Tag.endOf(ms(1)));
      execution.checkpoint();
      execution.send(input(2, 0));
      assertThatThrownBy(execution::run)
          .isInstanceOfSatisfying(
              ReactionException.class,
              e -> assertThat(List.of(e.path(), e.tag())).containsExactly("main", Tag.at(ms(2))))
          .hasCauseInstanceOf(ArithmeticException.class);
      assertThatThrownBy(execution::checkpoint).hasMessage("the execution has failed");
    }
    try (Engine engine = Engine.open(store)) {
      engine.collect(0);
    }
    try (Engine engine = Engine.open(store);
        Execution execution = program.on(engine).fast().savedAs("sums").resumeOrStart()) {
      assertThat(execution.tag()).isEqualTo(Tag.at(ms(1)));
      assertThat(
              execution
                  .state("main", (State<?>) program.main().find("total").orElseThrow())
                  .orElseThrow())
          .isEqualTo(4);
    }
  }

  @Test
  void aCheckpointWithHashesOfTheFirstReleaseResumesIfItHasTheProgramsShape() {
    try (Engine engine = Engine.inMemory()) {
      Content content = engine.content();
      Execution begun = Program.of(adder(0)).on(engine).fast().start();
      begun.step();
      Tree now = begun.checkpoint();
      Map<String, TreeEntry> files = new HashMap<>(content.list(now));
      SnapshotFormat.Origin origin = new SnapshotFormat.Origin("Adder", "0".repeat(64), Map.of());
      files.put(
          SnapshotFormat.CLASS, new TreeEntry.File(content.put(Value.of(origin).toBytes()), false));
      Tree old = content.putTree(files);
      ReactorClass wider = adder(0);
      wider.state("more", Integer.class, 0);
      ReactorClass other = new ReactorClass("Adder");
      other.state("total", String.class, "");

      assertThat(Program.of(adder(1)).on(engine).resume(old).hasEnded()).isFalse();
      assertThatThrownBy(() -> Program.of(wider).on(engine).resume(old))
          .hasMessageContaining("no Integer for the state more");
      assertThatThrownBy(() -> Program.of(other).on(engine).resume(old))
          .hasMessageContaining("no String for the state total");
    }
  }

  @Test
  void aCheckpointServesOnlyTheProgramThatItIsOf() {
    try (Engine engine = Engine.inMemory()) {
      Tree plain = Program.of(adder(0)).on(engine).start().checkpoint();
      Tree pinned = Program.of(adder(0).version("1")).on(engine).start().checkpoint();

      assertThat(Program.of(adder(0)).on(engine).resume(plain).hasEnded()).isFalse();
      assertThat(Program.of(adder(1).version("1")).on(engine).resume(pinned).hasEnded()).isFalse();
      assertThatThrownBy(() -> Program.of(adder(1)).on(engine).resume(plain))
          .hasMessageContaining("Adder: it, its code or a class beneath it has changed");
      assertThatThrownBy(() -> Program.of(times(1)).on(engine).resume(plain))
          .hasMessageContaining("main is a Adder");
      assertThatThrownBy(
              () -> Program.of(times(1)).on(engine).resume(engine.content().putTree(Map.of())))
          .hasMessageContaining("is not a checkpoint");
    }
  }

  @Test
  void aPureProgramReplaysFromTheStoreUpToTheFirstInputThatDiffers(@TempDir Path store) {
    List<Integer> runs = new ArrayList<>();
    List<Object> totals = new ArrayList<>();
    for (int[] variant : new int[][] {{0, 10}, {0, 10}, {0, 20}, {1, 20}}) {
      Program program = Program.of(adder(variant[0]));
      Thunk<Advance> early = program.advance(Tag.endOf(ms(5)), List.of(input(1, 50), input(2, 50)));
      Thunk<Advance> late =
          program.advance(
              early.field(Advance::snapshot), Tag.endOf(ms(9)), List.of(input(6, variant[1])));
      RUNS.set(0);
      try (Engine engine = Engine.open(store)) {
        totals.add(engine.force(late).outputs().get(0).value());
      }
      runs.add(RUNS.get());
    }

    assertThat(totals).containsExactly(14, 14, 9, 12);
    assertThat(runs).containsExactly(3, 0, 1, 3);
  }

  @Test
  void whatIsNotDeclaredPureOrConsultsTheClockIsNotReplayed() {
    ReactorClass timed = adder(0);
    timed.reaction(STARTUP).deadline(ms(1), r -> {});
    ReactorClass peeking = adder(0);
    peeking.reaction(STARTUP).runs(r -> see(r, r.physicalTime()));

    assertThatThrownBy(() -> Program.of(times(1)).advance(Tag.ZERO, List.of()))
        .hasMessage("Times cannot be replayed: reaction 1 of Times is not declared pure");
    assertThatThrownBy(() -> Program.of(timed).advance(Tag.ZERO, List.of()))
        .hasMessageContaining("has a deadline");
    try (Engine engine = Engine.inMemory()) {
      assertThatThrownBy(() -> engine.force(Program.of(peeking).advance(Tag.ZERO, List.of())))
          .hasMessageContaining("consults physical time");
    }
  }

  @Test
  void aReactionThatIsAnOperatorIsMemoized() {
    ReactorClass type = new ReactorClass("Squarer");
    Port<Integer> in = type.input("in", Integer.class);
    type.reaction(in).applies(SQUARE, in, type.output("out", Integer.class));
    Program program = Program.of(type);
    List<PortEvent> inputs = List.of(input(1, 3), input(2, 3), input(3, 4));
    RUNS.set(0);
    try (Engine engine = Engine.inMemory()) {
      List<PortEvent> outputs = new ArrayList<>();
      Execution execution = program.on(engine).fast().onOutput(outputs::add).start();
      inputs.subList(0, 2).forEach(execution::send);
      execution.run();

      assertThat(outputs).extracting(PortEvent::value).containsExactly(9, 9);
      assertThat(RUNS).hasValue(1);
      assertThat(engine.force(program.advance(Tag.endOf(ms(3)), inputs)).outputs())
          .extracting(PortEvent::value)
          .containsExactly(9, 9, 16);
      assertThat(RUNS).hasValue(2);
    }
  }

  record Note(String text, List<Long> times, Map<String, Integer> limits) {
    Note {
      text = text.replace("&", "&amp;");
      limits = Map.copyOf(limits);
    }
  }

  @Test
  void aRecordsConstructorDoesNotChangeItAgain() {
    ReactorClass main = new ReactorClass("Main");
    State<Note> note =
        main.state("note", Note.class, new Note("a&b", new ArrayList<>(), Map.of("most", 9)));
    main.reaction(main.timer("t", ms(0), ms(1)))
        .runs(r -> r.get(note).times.add(r.elapsed().toMillis()));
    main.reaction(SHUTDOWN).runs(r -> see(r, r.get(note)));

    assertThat(traceOf(main, 2))
        .containsExactly("(2,0) Note[text=a&amp;b, times=[0, 1, 2], limits={most=9}]");
  }

  @Test
  void aMapInTheOrderOfAccessStaysSo() {
    ReactorClass main = new ReactorClass("Main");
    State<Map<Long, Long>> recent =
        main.state("recent", Map.class, new LinkedHashMap<>(4, 0.75f, true));
    main.reaction(main.timer("t", ms(0), ms(1)))
        .runs(r -> r.get(recent).put(r.elapsed().toMillis() % 2, 0L));
    main.reaction(SHUTDOWN).runs(r -> see(r, r.get(recent).keySet()));

    assertThat(traceOf(main, 2)).containsExactly("(2,0) [1, 0]");
  }

  @Test
  void stateThatIsTakenFromAParameterIsNotSharedBySiblings() {
    ReactorClass type = new ReactorClass("Tally");
    Parameter<int[][]> table = type.parameter("table", int[][].class, new int[][] {{0}});
    State<int[]> row = type.stateFrom("row", int[].class, table.map(rows -> rows[0]));
    type.reaction(STARTUP).runs(r -> see(r, ++r.get(row)[0]));
    ReactorClass main = new ReactorClass("Main");
    main.bank("twins", type, 2);

    assertThat(traceOf(main)).containsExactly("(0,0) 1", "(0,0) 1");
  }
}
