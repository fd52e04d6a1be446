package dev.thunkgraph.strategies;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thunkgraph.graph.Asking;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator1;
import dev.thunkgraph.graph.Outside;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.hashing.Tree;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Operators that read the world, and what rests on them. */
class UncachedTest {
  private static final Map<String, String> WORLD = new ConcurrentHashMap<>();
  private static final AtomicInteger QUESTIONS = new AtomicInteger();
  private static final Outside.Sensor<String> SENSOR =
      Outside.sensor(
          "test world",
          name -> {
            QUESTIONS.incrementAndGet();
            return WORLD.getOrDefault(name, "");
          });

  @TempDir Path folder;
  final Runs runs = new Runs();

  final Operator1<String, String> peek =
      Operator.of("peek", (String name) -> runs.note("peek", WORLD.getOrDefault(name, "")))
          .version("1");
  final Operator1<String, String> sense =
      Operator.of("sense", (String name) -> runs.note("sense", SENSOR.ask(name))).version("1");
  final Operator1<String, Integer> length =
      Operator.of("length", (String text) -> runs.note("length", text.length())).version("1");

  private String set(String value) {
    WORLD.put(folder.toString(), value);
    return folder.toString();
  }

  private Engine open(boolean onDisk) {
    return onDisk ? Engine.open(folder.resolve("store")) : Engine.inMemory();
  }

  private <T> T forceAnew(Thunk<T> thunk) {
    try (Engine engine = open(true)) {
      return engine.force(thunk);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void itRunsOnceForEachRootAndItsDependantsOnlyIfItsValueDiffers(boolean onDisk) {
    String name = set("a");
    Operator1<String, String> uncached = peek.uncached();
    Thunk<List<Integer>> root =
        Thunk.all(List.of(length.apply(uncached.call(name)), length.apply(uncached.call(name))));
    try (Engine engine = open(onDisk)) {
      assertThat(engine.force(root)).containsExactly(1, 1);
      assertThat(runs.take()).containsExactly("peek", "length");
      assertThat(engine.force(root)).containsExactly(1, 1);
      assertThat(runs.take()).containsExactly("peek");
      set("bb");
      assertThat(engine.force(root)).containsExactly(2, 2);
    }
  }

  @Test
  void nothingLinksToACachedTwin() {
    String name = set("old");
    forceAnew(peek.call(name));
    set("new");
    assertThat(forceAnew(Thunk.all(List.of(peek.call(name), peek.uncached().call(name)))))
        .containsExactly("old", "new");
  }

  @Test
  void anExpansionARaceAndAnAskingResultAboveItAreNotServedAgain() {
    String name = set("a");
    for (Thunk<String> leaf : List.of(peek.uncached().call(name), sense.call(name))) {
      Thunk<Integer> above = length.apply(leaf);
      Asking<Integer, Integer> inner =
          Operator.<Integer, Integer>asking("inner", (context, n) -> context.get(above))
              .version(leaf.toString());
      Asking<Integer, Integer> outer =
          Operator.<Integer, Integer>asking("outer", (context, n) -> context.get(inner, n))
              .version(leaf.toString());
      Thunk<Integer> expansion =
          Operator.expanding("plan", (Integer n) -> above).version(leaf.toString()).call(0);
      for (int size = 1; size <= 3; size++) {
        set("x".repeat(size));
        try (Engine engine = open(true)) {
          Tree tree = engine.content().putTree(Map.of());
          List<Thunk<Integer>> roots =
              List.of(expansion, Thunk.any(List.of(above)), outer.call(tree, 0));
          assertThat(roots).map(engine::force).containsOnly(size);
          set("y".repeat(size + 10));
          assertThat(roots).map(engine::force).containsOnly(size + 10);
        }
      }
    }
  }

  @Test
  void noRootJoinsARunThatBeganBeforeIt() throws Exception {
    Gate gate = new Gate("peek");
    Thunk<Integer> root =
        length.apply(
            Operator.of("slowPeek", (String name) -> gate.pass(WORLD.get(name)))
                .version("1")
                .uncached()
                .call(set("a")));
    try (Engine engine = Engine.builder().threads(2).build()) {
      Computation<Integer> first = engine.submit(root);
      gate.awaitEntry();
      set("bb");
      Computation<Integer> second = engine.submit(root);
      gate.awaitEntry();
      gate.open();
      assertThat(List.of(first.future().get(), second.future().get())).containsExactly(1, 2);
    }
  }

  @Test
  void aResultIsServedWhileItIsFreshAndAShortcutExpiresWithTheEarliest() {
    String name = set("a");
    Thunk<String> lasting = peek.freshFor(Duration.ofDays(1)).call(name);
    Thunk<String> fleeting = peek.freshFor(Duration.ofNanos(1)).call(name);
    forceAnew(Thunk.all(List.of(lasting, fleeting)));
    set("b");
    assertThat(forceAnew(Thunk.all(List.of(lasting, fleeting)))).containsExactly("a", "b");
  }

  @Test
  void aShortcutIsTakenOnceEachOfTheReadsBeneathItHasBeenCheckedOnce() {
    String name = set("a");
    Operator1<Integer, String> many =
        Operator.of("many", (Integer n) -> SENSOR.ask(name) + SENSOR.ask(name + n)).version("1");
    Thunk<List<String>> root = Thunk.all(IntStream.range(0, 1_000).mapToObj(many::call).toList());
    forceAnew(root);
    QUESTIONS.set(0);
    try (Engine engine = open(true)) {
      assertThat(engine.force(root)).containsOnly("a");
      assertThat(engine.stats().cached()).isEqualTo(1);
      assertThat(QUESTIONS).hasValue(1_001);

      WORLD.put(name + 7, "!");
      assertThat(engine.force(root).get(7)).isEqualTo("a!");
      assertThat(engine.stats().executed()).isEqualTo(1);
    }
  }

  @Test
  void aLaterRootWaitsForARunThatReadsAndTakesItOnlyIfItsReadsStillHold() throws Exception {
    for (String later : List.of("a", "bb")) {
      Gate gate = new Gate("sense");
      Thunk<String> root =
          Operator.of("slowSense", (String name) -> gate.pass(SENSOR.ask(name)))
              .version("1")
              .call(set("a"));
      try (Engine engine = Engine.builder().threads(2).build()) {
        engine.submit(root);
        gate.awaitEntry();
        set(later);
        Computation<String> second = engine.submit(root);
        gate.open();
        assertThat(second.future().get()).isEqualTo(later);
        assertThat(gate.entries()).isEqualTo(later.length());
      }
    }
  }

  @Test
  void absenceAndListingsAreAnswers() throws Exception {
    Path notes = folder.resolve("notes");
    Thunk<String> root =
        Operator.of(
                "describe",
                (String path) ->
                    Outside.list(Path.of(path)).map(List::toString).orElse("none")
                        + Outside.read(Path.of(path, "a")).map(bytes -> bytes.length).orElse(-1))
            .call(notes.toString());
    assertThat(forceAnew(root)).isEqualTo("none-1");
    Files.createFile(Files.createDirectory(notes).resolve("b"));
    assertThat(forceAnew(root)).isEqualTo("[b]-1");
    Files.writeString(notes.resolve("a"), "text");
    assertThat(forceAnew(root)).isEqualTo("[a, b]4");
    try (Engine engine = open(true)) {
      engine.force(root);
      assertThat(engine.stats().executed()).isZero();
    }
  }

  @Test
  void aReadThatThrowsMakesItsRunUncached() throws Exception {
    Path path = Files.createDirectory(folder.resolve("thing"));
    Thunk<Integer> root =
        Operator.of(
                "size",
                (String file) -> {
                  try {
                    return Outside.read(Path.of(file)).orElseThrow().length;
                  } catch (IOException isFolder) {
                    return -1;
                  }
                })
            .call(path.toString());
    assertThat(forceAnew(root)).isEqualTo(-1);
    Files.delete(path);
    Files.writeString(path, "ab");
    assertThat(forceAnew(root)).isEqualTo(2);
  }

  static final class Sizes {
    static final Outside.Sensor<Long> SIZE =
        Outside.sensor("test size", path -> Files.size(Path.of(path)));

    private Sizes() {}
  }

  @Test
  void anOperatorThatIsNotPinnedCanUseASensor() throws IOException {
    Path file = Files.writeString(folder.resolve("file"), "a");
    Thunk<Long> root = Operator.of("plain", (String path) -> Sizes.SIZE.ask(path)).call("" + file);
    assertThat(forceAnew(root)).isEqualTo(1);
    try (Engine engine = open(true)) {
      Files.writeString(file, "b");
      assertThat(engine.force(root)).isEqualTo(1);
      assertThat(engine.stats().executed()).isZero();
      Files.writeString(file, "bb");
      assertThat(engine.force(root)).isEqualTo(2);
    }
  }

  @Test
  void readingOutsideAnOperatorSaysSo() {
    assertThatThrownBy(() -> Outside.variable("HOME"))
        .hasMessage("Outside works only on the thread of a running operator");
  }
}
