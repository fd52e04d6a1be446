package dev.thunkgraph.strategies;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thunkgraph.graph.Asking;
import dev.thunkgraph.graph.Content;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator1;
import dev.thunkgraph.graph.Operator2;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.graph.history.History;
import dev.thunkgraph.graph.history.Target;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.store.Bundle;
import dev.thunkgraph.store.MissingContentException;
import dev.thunkgraph.store.Store;
import dev.thunkgraph.store.Verification;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An engine whose store is collected, damaged, or filled from a bundle. */
class UpkeepTest {
  private static final int MIB = 1 << 20;

  @TempDir Path folder;
  private final Runs runs = new Runs();

  private final Operator2<Integer, Integer, Blob> make =
      Operator.of(
              "make",
              (Integer seed, Integer size) ->
                  runs.note("make " + seed, Content.current().put(bytes(seed, size))))
          .version("1");
  private final Operator2<Blob, Integer, Long> sum =
      Operator.of(
              "sum",
              (Blob blob, Integer extra) ->
                  runs.note("sum", sumOf(Content.current().read(blob)) + extra))
          .version("1");
  private final Operator2<String, String, String> join =
      Operator.of("join", (String left, String right) -> left + right).version("1");

  private static byte[] bytes(int seed, int size) {
    byte[] bytes = new byte[size];
    new SplittableRandom(seed).nextBytes(bytes);
    return bytes;
  }

  private static long sumOf(byte[] bytes) {
    return Arrays.hashCode(bytes);
  }

  private Path store() {
    return folder.resolve("store");
  }

  private <T> T forceAnew(Thunk<T> thunk) {
    try (Engine engine = Engine.open(store())) {
      return engine.force(thunk);
    }
  }

  private Thunk<Long> sumOfMade(int seed, int size, int extra) {
    return sum.apply(make.call(seed, size), Thunk.value(extra));
  }

  /** Harms the file that holds the one large blob. */
  private void harm(String damage) throws IOException {
    Path file;
    try (Stream<Path> files = Files.list(store().resolve("large"))) {
      file = files.max(Comparator.comparingLong(path -> path.toFile().length())).orElseThrow();
    }
    byte[] bytes = Files.readAllBytes(file);
    bytes[bytes.length / 2] ^= 1;
    switch (damage) {
      case "deleted" -> Files.delete(file);
      case "flipped" -> Files.write(file, bytes);
      default -> Files.write(file, Arrays.copyOf(bytes, damage.equals("cut") ? MIB : 0));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"deleted", "flipped", "cut", "emptied"})
  void aBlobThatIsLostIsMadeAgainInTheSameForceAndNothingElseIs(String damage) throws IOException {
    forceAnew(Thunk.all(List.of(sumOfMade(1, 4 * MIB, 0), sumOfMade(2, 100, 0))));
    runs.take();
    harm(damage);
    assertThat(forceAnew(Thunk.all(List.of(sumOfMade(1, 4 * MIB, 7), sumOfMade(2, 100, 0)))))
        .containsExactly(sumOf(bytes(1, 4 * MIB)) + 7, sumOf(bytes(2, 100)));
    assertThat(runs.take()).containsExactly("make 1", "sum");
  }

  @Test
  void aBlobThatIsLostBetweenLookUpAndReadIsMadeAgain() throws Exception {
    forceAnew(make.call(1, 4 * MIB));
    Gate gate = new Gate("reader");
    Operator1<Blob, Long> late =
        Operator.of("late", (Blob blob) -> sumOf(Content.current().read(gate.pass(blob))))
            .version("1");
    try (Engine engine = Engine.open(store())) {
      Computation<Long> reading = engine.submit(late.apply(make.call(1, 4 * MIB)));
      gate.awaitEntry();
      harm("emptied");
      gate.open();
      assertThat(reading.future().get()).isEqualTo(sumOf(bytes(1, 4 * MIB)));
    }
    assertThat(runs.count("make 1")).isEqualTo(2);
  }

  @Test
  void contentThatCannotBeMadeAgainIsAnErrorAfterAFewTries() {
    Blob absent = new Blob(Digest.SHA256.hash(new byte[1]), 1);
    Operator1<Integer, Blob> liar =
        Operator.of("liar", (Integer n) -> runs.note("liar", absent)).version("1");
    assertThatThrownBy(() -> forceAnew(sum.apply(liar.call(0), Thunk.value(0))))
        .hasRootCauseInstanceOf(MissingContentException.class);
    assertThat(runs.count("liar")).isBetween(2, 4);
  }

  @Test
  void aCapBelowTheWorkingSetWithCollectionLoopingGivesTheRightResultAndRunsNothingTwice()
      throws Exception {
    int count = 120;
    int size = 100_000;
    Operator1<List<Blob>, Long> readAll =
        Operator.of(
                "readAll",
                (List<Blob> blobs) ->
                    blobs.stream().mapToLong(blob -> sumOf(Content.current().read(blob))).sum())
            .version("1");
    try (Engine engine = Engine.builder().store(store()).maxSize(2 * MIB).build()) {
      List<Thunk<Blob>> blobs =
          new ArrayList<>(List.of(Thunk.value(engine.content().put(bytes(0, size)))));
      IntStream.range(1, count).forEach(seed -> blobs.add(make.call(seed, size)));
      Computation<Long> build = engine.submit(readAll.apply(Thunk.all(blobs)));
      do {
        engine.collect(0);
      } while (!build.future().isDone());
      assertThat(build.future().get())
          .isEqualTo(IntStream.range(0, count).mapToLong(seed -> sumOf(bytes(seed, size))).sum());
      assertThat(runs.take()).hasSize(count - 1);
    }
    try (Store store = Store.openReadOnly(store())) {
      assertThat(store.upkeep().size()).isLessThan(2 * MIB);
      assertThat(store.upkeep().verify())
          .extracting(Verification::found, Verification::incomplete)
          .containsOnly(0L);
    }
  }

  @Test
  void underACapWhatIsUsedAgainAndAgainStaysWhileTheRestPassesThrough() {
    try (Engine engine = Engine.builder().store(store()).maxSize(8 * MIB).build()) {
      long largest = 0;
      for (int seed = 1; seed <= 250; seed++) {
        engine.force(make.call(0, 200_000));
        assertThat(engine.force(sumOfMade(seed, 200_000, 0)))
            .isEqualTo(sumOf(bytes(seed, 200_000)));
        largest = Math.max(largest, engine.store().upkeep().size());
      }
      assertThat(largest).isLessThan(32 * MIB);
      assertThat(runs.count("make 0")).isEqualTo(1);
    }
  }

  @Test
  void aResultThatACallerHoldsStaysAndOneThatItLetGoDoesNot() {
    try (Engine engine = Engine.open(store())) {
      Set<Blob> held =
          engine.force(Operator.of("set", (Blob blob) -> Set.of(blob)).apply(make.call(1, MIB)));
      engine.force(sumOfMade(2, 3 * MIB, 0));
      // One of the engine's threads may have the blob on its stack for a moment longer.
      long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(1);
      while (engine.collect(0).sizeAfter() >= 2 * MIB) {
        assertThat(System.nanoTime() - deadline).as("the blob is let go").isNegative();
      }
      assertThat(engine.content().read(held.iterator().next())).hasSize(MIB);
    }
  }

  @Test
  void aWinnerOutlivesOlderWorkWhileAShortcutRestsOnItAndGoesOnlyWithThat() {
    Gate first = new Gate("first");
    Thunk<String> race = Thunk.any(List.of(first.thunk(), join.call("sec", "ond")));
    Thunk<String> derived =
        Operator.expanding("above", (String end) -> join.apply(race, Thunk.value(end)))
            .version("1")
            .call("!");
    assertThat(forceAnew(derived)).isEqualTo("second!");
    forceAnew(make.call(1, MIB));
    first.open();
    try (Engine engine = Engine.open(store())) {
      engine.force(first.thunk());
      engine.force(derived);
      assertThat(engine.collect(MIB / 2).reductions()).isPositive();
      assertThat(engine.force(join.apply(race, Thunk.value("?")))).isEqualTo("second?");
    }
    forceAnew(make.call(2, MIB));
    try (Engine engine = Engine.open(store())) {
      engine.force(first.thunk());
      engine.collect(MIB / 2);
      assertThat(engine.store().catalog().reductions("", 9)).hasSize(1);
      assertThat(engine.force(derived)).isEqualTo(engine.force(race) + "!");
    }
  }

  @Test
  void tracesAreKeptCollectedAndExportedLikeOtherResults() throws IOException {
    Path sources = Files.createDirectory(folder.resolve("sources"));
    Files.writeString(sources.resolve("a"), "abc");
    Asking<Blob, Integer> length =
        Operator.<Blob, Integer>asking(
                "length",
                (context, blob) -> runs.note("length", Content.current().read(blob).length))
            .version("1");
    Asking<String, Integer> doubled =
        Operator.<String, Integer>asking(
                "doubled",
                (context, path) ->
                    runs.note(
                        "doubled",
                        context.get(
                            length,
                            Content.current()
                                .putText(context.readText(path).orElseThrow().repeat(2)))))
            .version("1");
    Path other = folder.resolve("other");
    for (Path store : List.of(store(), store(), other)) {
      Files.writeString(
          sources.resolve("unread"), "+", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
      try (Engine engine = Engine.open(store)) {
        if (store.equals(other)) {
          importInto(engine);
        }
        assertThat(engine.force(doubled.call(engine.snapshot(sources), "a"))).isEqualTo(6);
      }
      exportLatest(store);
      try (Store opened = Store.open(store)) {
        opened.upkeep().collect(Long.MAX_VALUE, 2);
      }
    }
    assertThat(runs.take()).containsExactly("length", "doubled");
    try (Store opened = Store.open(store())) {
      opened.upkeep().collect(0);
    }
    try (Engine engine = Engine.open(store())) {
      assertThat(engine.force(doubled.call(engine.snapshot(sources), "a"))).isEqualTo(6);
    }
    assertThat(runs.take()).containsExactly("length", "doubled");
  }

  @Test
  void aBundleOfACachedRunHasTheWorkBeneathAndNothingUnrelated() {
    forceAnew(Thunk.all(List.of(sumOfMade(1, 100, 0), sumOfMade(2, 100, 0))));
    forceAnew(sumOfMade(1, 100, 0));
    exportLatest(store());
    runs.take();
    Path other = folder.resolve("other");
    try (Engine engine = Engine.open(other)) {
      importInto(engine);
      engine.force(sumOfMade(1, 100, 5));
    }
    exportLatest(other);
    try (Engine engine = Engine.open(folder.resolve("third"))) {
      importInto(engine);
      engine.force(sumOfMade(1, 100, 6));
      engine.force(sumOfMade(2, 100, 0));
    }
    assertThat(runs.take()).containsExactly("sum", "sum", "make 2", "sum");
  }

  private void exportLatest(Path store) {
    try (Store opened = Store.openReadOnly(store)) {
      History history = new History(opened);
      history.export(new Target.Run(history.latestRun()), folder.resolve("bundle"));
    }
  }

  private void importInto(Engine engine) {
    try (Bundle bundle = Bundle.open(folder.resolve("bundle"))) {
      bundle.importInto(engine.store(), true);
    }
  }

  @Test
  void anInterruptedForceLeavesTheWinnersFreeToBeCollected() {
    try (Engine engine = Engine.open(store())) {
      engine.force(Thunk.any(List.of(join.call("win", "ner"))));
      Thread.currentThread().interrupt();
      assertThatThrownBy(() -> engine.force(Thunk.value(0)))
          .isInstanceOf(CancellationException.class);
      assertThat(Thread.interrupted()).isTrue();

      engine.collect(0);

      assertThat(engine.store().catalog().reductions("", 9)).isEmpty();
    }
  }
}
