package dev.thunkgraph.store;

import static dev.thunkgraph.store.Samples.OPERATOR;
import static dev.thunkgraph.store.Samples.key;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.store.collection.Cutoffs;
import dev.thunkgraph.store.collection.MarkPhase;
import dev.thunkgraph.store.collection.SweepPhase;
import dev.thunkgraph.store.records.RecordKey;
import dev.thunkgraph.store.records.Reduction;
import dev.thunkgraph.store.reductions.RaceWinners;
import dev.thunkgraph.store.threads.BackgroundTasks;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CollectionTest {
  private static final int MIB = 1 << 20;

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(ints = {16_000, 300_000, 4 * MIB})
  void theLeastRecentlyUsedGoFirstAndTheirSpaceComesBack(int size) throws IOException {
    try (Store store = Store.open(folder)) {
      LongStream.range(0, 8).forEach(number -> Samples.putResult(store, number, size));
    }
    try (Store store = Store.open(folder)) {
      store.reductions().get(OPERATOR, key(2));
      store.reductions().get(OPERATOR, key(0));
    }
    long limit;
    try (Store store = Store.open(folder)) {
      store.upkeep().collect();
      limit = Samples.local(store).overhead() + size * 9L / 2;
      Collected done = store.upkeep().collect(limit);
      assertThat(Samples.kept(store, 8)).containsExactly(0L, 2L, 6L, 7L);
      assertThat(List.of(done.reductions(), done.objects())).containsExactly(4L, 4L);
      Samples.assertWhole(store);
      assertThat(
              Samples.sizeOf(folder)
                  - Files.size(folder.resolve(".gitignore"))
                  - Files.size(folder.resolve("header"))
                  - Files.size(folder.resolve("reserve"))
                  - Files.size(folder.resolve("holder")))
          .isEqualTo(done.sizeAfter())
          .isLessThan(limit);
    }
  }

  @Test
  void manySmallReductionsAreCutCloseToTheSize() {
    int count = 40_000;
    try (Store store = Store.open(folder)) {
      LongStream.range(0, count)
          .forEach(
              number -> store.reductions().put(OPERATOR, key(number), Samples.reduction(number)));
      assertThat(store.upkeep().collect(MIB).sizeAfter()).isBetween(MIB * 85L / 100, (long) MIB);
      List<Long> kept = Samples.kept(store, count);
      assertThat(kept.get(0)).isEqualTo(count - kept.size());
    }
  }

  @Test
  void contentIsAsYoungAsTheYoungestThingThatNamesIt() {
    Tree shared;
    try (Store store = Store.open(folder)) {
      Tree inner = store.contents().putTree(Map.of("a", Samples.file(store, "deep")));
      shared = store.contents().putTree(Map.of("inner", inner));
      store.reductions().put(OPERATOR, key(0), Samples.reduction(shared));
      Samples.putResult(store, 1, MIB);
      store.reductions().put(OPERATOR, key(2), Samples.reduction(List.of("x".repeat(600), shared)));
      Samples.putResult(store, 3, 10);
    }
    try (Store store = Store.open(folder)) {
      store.reductions().get(key(2));
    }
    try (Store store = Store.open(folder)) {
      store.upkeep().collect(MIB / 2);
      assertThat(Samples.kept(store, 4)).containsExactly(2L, 3L);
      assertThat(store.contents().isComplete(shared)).isTrue();
    }
  }

  @Test
  void withNoSizeOnlyWhatNoReductionOrRecordedRunNeedsGoes(@TempDir Path sources)
      throws IOException {
    List<Tree> snapshots = new ArrayList<>();
    for (int run = 0; run < 3; run++) {
      Files.writeString(sources.resolve("a"), "version " + run);
      try (Store store = Store.open(folder)) {
        snapshots.add(store.snapshot(sources));
        store.runs().begin().append(new byte[2 * MIB], 2 * MIB);
        Samples.putResult(store, run, 100);
      }
    }
    try (Store store = Store.open(folder)) {
      assertThat(store.upkeep().collect().objects()).isZero();
      assertThat(store.upkeep().collect(Long.MAX_VALUE, 1).sizeAfter()).isLessThan(3 * MIB);
      assertThat(store.runs().numbers()).containsExactly(3L);
      assertThat(snapshots).map(store.contents()::isComplete).containsExactly(false, false, true);
      assertThat(Samples.kept(store, 3)).hasSize(3);
      assertThat(store.runs().begin().number()).isEqualTo(4);
    }
  }

  @Test
  void pinsKeepAllThatTheyNameUntilTheyAreRemoved() {
    Tree tree;
    try (Store store = Store.open(folder)) {
      tree = store.contents().putTree(Map.of("a", Samples.file(store, "pinned")));
      store.pins().put("tree", tree);
      Samples.putResult(store, 0, MIB);
      Samples.putResult(store, 1, MIB);
      store.pins().put("result", new Item(Item.Kind.THUNK, key(0)));
      assertThatThrownBy(() -> store.pins().put("absent", new Tree(key(9))))
          .hasMessageContaining("is not in the store");
    }
    try (Store store = Store.open(folder)) {
      assertThat(store.upkeep().collect(0).pinned()).isBetween((long) MIB, 2L * MIB);
      assertThat(Samples.kept(store, 2)).containsExactly(0L);
      assertThat(store.upkeep().verify().pins()).isEqualTo(2);
      Samples.assertWhole(store);
      assertThat(store.pins().remove("result")).isTrue();
      assertThat(store.upkeep().collect(0).sizeAfter()).isLessThan(MIB / 4);
      assertThat(store.pins().get("tree")).contains(tree);
      assertThat(store.contents().isComplete(tree)).isTrue();
    }
  }

  @Test
  void whatACallerHoldsStaysByAnyRouteAndGoesWhenItIsLetGo() {
    try (Store store = Store.open(folder)) {
      Samples.putResult(store, 0, MIB);
      store
          .pins()
          .put("tree", store.contents().putTree(Map.of("a", Samples.file(store, "listed"))));
    }
    try (Store store = Store.open(folder)) {
      List<Object> held = new ArrayList<>();
      held.add(store.reductions().get(key(0)).value().get());
      held.add(Value.of(Set.of(store.contents().put(Samples.bytes(MIB)))));
      held.add(store.contents().list((Tree) store.pins().get("tree").orElseThrow()).get("a"));
      store.pins().remove("tree");
      store.upkeep().collect(0);
      assertThat(store.contents().read((Blob) held.get(0))).hasSize(MIB);
      assertThat(store.contents().read((Blob) ((Value) held.get(1)).refs().get(0))).hasSize(MIB);
      assertThat(store.contents().read(((TreeEntry.File) held.get(2)).blob()))
          .asString(UTF_8)
          .isEqualTo("listed");
      assertThat(store.catalog().trees("", 9)).isEmpty();
      held.clear();
      store.upkeep().collect(0);
      assertThat(store.catalog().blobs("", 9)).isEmpty();
    }
  }

  @Test
  void whatIsTakenBetweenTheSurveyAndTheSweepStays() {
    try (Store store = Store.open(folder)) {
      store.contents().put(Samples.text("again"));
      store
          .reductions()
          .put(
              OPERATOR,
              key(0),
              Samples.reduction(
                  store.contents().putTree(Map.of("a", Samples.file(store, "recalled")))));
      Samples.putResult(store, 1, 100);
    }
    try (Store store = Store.open(folder)) {
      MarkPhase survey =
          new MarkPhase(
              Samples.local(store),
              store.objects,
              new RaceWinners(store.storage),
              store.pinTable,
              0);
      Blob again = store.contents().put(Samples.text("again"));
      Tree recalled = (Tree) store.reductions().get(key(0)).value().get();
      Samples.putResult(store, 2, 100);
      new SweepPhase(
              Samples.local(store),
              store.objects.holds,
              survey,
              Cutoffs.of(survey, store.runs(), 0))
          .run();
      assertThat(store.contents().isComplete(again) && store.contents().isComplete(recalled))
          .isTrue();
      assertThat(Samples.kept(store, 3)).containsExactly(2L);
      Samples.assertWhole(store);
    }
  }

  @Test
  void aBlobWithTheBytesOfAValueOutlivesIt() {
    Value value = Value.of("x".repeat(100_000));
    try (Store store = Store.open(folder)) {
      store.catalog().putValue(value);
      store.pins().put("blob", store.contents().put(value.toBytes()));
    }
    try (Store store = Store.open(folder)) {
      assertThat(store.upkeep().collect(0).objects()).isEqualTo(1);
      Samples.assertWhole(store);
    }
  }

  @Test
  void aWinnerStaysWhileAnythingDerivedDoesAndOtherwiseTheyGoTogether() {
    try (Store store = Store.open(folder)) {
      store.reductions().put(OPERATOR, key(0), Samples.raced("winner", Reduction.Basis.WINNER));
      Samples.putResult(store, 1, MIB);
      Samples.putResult(store, 2, 10);
      store.reductions().put(OPERATOR, key(3), Samples.raced("derived", Reduction.Basis.DERIVED));
    }
    try (Store store = Store.open(folder)) {
      store.upkeep().collect(MIB / 2);
      assertThat(Samples.kept(store, 4)).containsExactly(0L, 2L, 3L);

      long drops = store.reductions().holdWinners();
      store.upkeep().collect(0);
      assertThat(Samples.kept(store, 4)).containsExactly(0L);
      store.reductions().put(OPERATOR, key(3), Samples.raced("derived", Reduction.Basis.DERIVED));
      store.reductions().releaseWinners();
      assertThat(Samples.kept(store, 4)).isEmpty();
      assertThat(store.reductions().holdWinners()).isNotEqualTo(drops);
      store.reductions().put(OPERATOR, key(0), Samples.raced("new", Reduction.Basis.WINNER));
    }
    try (Store store = Store.open(folder)) {
      store.upkeep().collect();
      assertThat(store.catalog().reductions("", 9)).containsExactly(key(0));
    }
  }

  @Test
  void aPinnedResultOfARaceKeepsTheWinners() {
    try (Store store = Store.open(folder)) {
      store.reductions().put(OPERATOR, key(0), Samples.raced("winner", Reduction.Basis.WINNER));
      store.reductions().put(OPERATOR, key(1), Samples.raced("derived", Reduction.Basis.DERIVED));
      store.pins().put("derived", new Item(Item.Kind.THUNK, key(1)));
      store.upkeep().collect(0);
      assertThat(Samples.kept(store, 2)).hasSize(2);
    }
  }

  @Test
  void runsAndRowsGiveWayDownToTheirShares() {
    for (int run = 0; run < 4; run++) {
      try (Store store = Store.open(folder)) {
        store.runs().begin().append(new byte[200_000], 200_000);
        store.table("t").put(Samples.text("row " + run), new byte[100_000]);
        Samples.putResult(store, run, 250_000);
      }
    }
    try (Store store = Store.open(folder)) {
      assertThat(store.upkeep().collect(MIB).sizeAfter()).isLessThan(MIB);
      assertThat(store.runs().numbers()).containsExactly(4L);
      assertThat(store.table("t").get(Samples.text("row 2"))).isNull();
      assertThat(store.table("t").get(Samples.text("row 3"))).hasSize(100_000);
      assertThat(Samples.kept(store, 4)).containsExactly(2L, 3L);
    }
  }

  @Test
  void aNewRunDropsTheOldestRecordsPastAThousand() {
    try (Store store = Store.open(folder)) {
      IntStream.range(0, 1005).forEach(run -> store.runs().begin());
    }
    try (Store store = Store.open(folder)) {
      store.runs().begin();
      assertThat(store.runs().numbers()).hasSize(1000).startsWith(7L).endsWith(1006L);
    }
  }

  @Test
  void aCapHoldsWhileWritesGoOnAndAfterwards() throws IOException {
    int count = 400;
    long largest = 0;
    try (Store store = Store.open(folder)) {
      store.upkeep().cap(4 * MIB);
      for (int number = 0; number < count; number++) {
        Samples.putResult(store, number, 100_000);
        largest = Math.max(largest, store.upkeep().size());
      }
    }
    assertThat(largest).isLessThan(20 * MIB);
    assertThat(Samples.sizeOf(folder)).isLessThan(4 * MIB);
    try (Store store = Store.open(folder)) {
      assertThat(Samples.kept(store, count)).hasSizeGreaterThan(20).endsWith(count - 1L);
      Samples.assertWhole(store);
    }
  }

  @Test
  void largeChunksThatAKillLeftWithNoHeadAreFreed() {
    try (Store store = Store.open(folder)) {
      Blob blob = store.contents().put(Samples.bytes(5 * MIB));
      store.storage.put(RecordKey.object(Item.Kind.BLOB, blob.hash()), null);
      assertThat(store.upkeep().collect().sizeAfter()).isLessThan(MIB);
    }
  }

  @Test
  void anInterruptStopsItAndAReaderOrAnUncappedStoreInMemoryRefuses() {
    try (Store store = Store.open(folder);
        Store reader = Store.openReadOnly(folder);
        Store inMemory = Store.inMemory(Digest.SHA256)) {
      Samples.putResult(store, 0, 10);
      Thread.currentThread().interrupt();
      assertThatThrownBy(() -> store.upkeep().collect(0)).isInstanceOf(CancellationException.class);
      assertThat(Thread.interrupted()).isTrue();
      assertThat(Samples.kept(store, 1)).hasSize(1);
      assertThatThrownBy(reader.upkeep()::collect).hasMessageContaining("open for writing");
      assertThatThrownBy(inMemory.upkeep()::collect).hasMessageContaining("under a size cap");
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {16_000, 300_000, 4 * MIB})
  void inMemoryTheHeldThePinnedAndTheRecentlyUsedStay(int size) {
    try (Store store = Store.inMemory(Digest.SHA256)) {
      Hash earlier = store.contents().put(Samples.text("before the cap")).hash();
      store.upkeep().cap(1L << 40);
      Blob held = store.contents().put(Samples.text("held"));
      LongStream.range(0, 8).forEach(number -> Samples.putResult(store, number, size));
      store.pins().put("result", new Item(Item.Kind.THUNK, key(1)));
      store.reductions().get(OPERATOR, key(2));
      assertThat(store.upkeep().size()).isBetween(8L * size, 9L * size);

      assertThat(store.upkeep().collect(size * 9L / 2).sizeAfter())
          .isBetween(4L * size, size * 9L / 2);
      assertThat(Samples.kept(store, 8)).containsExactly(1L, 2L, 6L, 7L);
      assertThat(store.contents().isComplete(held)).isTrue();
      assertThat(store.catalog().blobs(earlier.toString(), 1)).hasSize(1);
      Samples.assertWhole(store);
    }
  }

  @Test
  void inMemoryACapHoldsForManySmallReductions() {
    try (Store store = Store.inMemory(Digest.SHA256)) {
      store.upkeep().cap(4 * MIB);
      assertThat(store.upkeep().hasCap()).isTrue();
      LongStream.range(0, 300_000).forEach(number -> Child.step(store, number));
      assertThat(store.upkeep().size()).isLessThan(8 * MIB);
      assertThat(Samples.kept(store, 300_000)).hasSizeGreaterThan(20_000).endsWith(299_999L);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {500_000, 4 * MIB})
  void twoWritersNeverTakeTwiceTheCap(int size) {
    long cap = 32 * MIB;
    long largest = 0;
    try (Store store = Store.open(folder);
        BackgroundTasks threads = new BackgroundTasks()) {
      store.upkeep().cap(cap);
      List<Future<?>> writers = new ArrayList<>();
      for (long first : List.of(0L, 1000L)) {
        writers.add(
            threads.run(
                () ->
                    LongStream.range(first, first + 2 * cap / size)
                        .forEach(number -> Samples.putResult(store, number, size))));
      }
      while (!writers.stream().allMatch(Future::isDone)) {
        largest = Math.max(largest, sizeWhileItChanges(folder.toFile()));
      }
      writers.forEach(BackgroundTasks::await);
    }
    assertThat(largest).isLessThan(2 * cap);
  }

  private static long sizeWhileItChanges(File file) {
    File[] children = file.listFiles();
    return children == null
        ? file.length()
        : Arrays.stream(children).mapToLong(CollectionTest::sizeWhileItChanges).sum();
  }
}
