package dev.thunkgraph.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.store.owner.LocalStore;
import dev.thunkgraph.store.records.Checksum;
import dev.thunkgraph.store.records.ColumnFamily;
import dev.thunkgraph.store.records.ObjectHead;
import dev.thunkgraph.store.records.RecordKey;
import dev.thunkgraph.store.records.Reduction;
import dev.thunkgraph.store.records.TreeFormat;
import dev.thunkgraph.store.rocks.RocksConnection;
import dev.thunkgraph.store.storage.LocalStorage;
import dev.thunkgraph.store.storage.MemoryStorage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.rocksdb.RocksDBException;

/** Each test harms the records or files of a closed store, as a bad disk or a stray tool would. */
class DamageTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"flipped", "cut", "emptied", "removed", "replaced"})
  void aDamagedRecordCostsItsOwnBlobOnly(String damage) throws Exception {
    byte[] small = Samples.bytes(100);
    byte[] chunked = Samples.bytes(1 << 20);
    Blob other;
    try (Store store = Store.open(folder)) {
      store.contents().put(small);
      store.contents().put(chunked);
      other = store.contents().put(Samples.text("other"));
    }
    harm(ColumnFamily.RECORDS, RecordKey.object(Item.Kind.BLOB, Digest.SHA256.hash(small)), damage);
    harm(
        ColumnFamily.RECORDS,
        RecordKey.chunk(ObjectHead.ownerOf(Item.Kind.BLOB, Digest.SHA256.hash(chunked)), 1),
        damage);
    assertFoundAndMended(small);
    assertFoundAndMended(chunked);
    try (Store store = Store.open(folder)) {
      assertThat(store.contents().read(other)).isEqualTo(Samples.text("other"));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"flipped", "cut", "emptied", "removed"})
  void aDamagedFileCostsItsOwnBlobOnly(String damage) throws Exception {
    byte[] large = Samples.bytes(6 << 20);
    try (Store store = Store.open(folder)) {
      store.contents().put(large);
      store.reductions().put(Samples.OPERATOR, Samples.key(1), Samples.reduction(1));
    }
    harmLargestFile(damage);
    assertFoundAndMended(large);
    try (Store store = Store.open(folder)) {
      store.pins().put("large", store.contents().put(large));
      assertThat(store.upkeep().collect().sizeAfter()).isLessThan(7 << 20);
      assertThat(store.reductions().get(Samples.OPERATOR, Samples.key(1)))
          .isEqualTo(Samples.reduction(1));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"flipped", "cut", "removed"})
  void aDamagedFileOfReductionsGivesMissesUntilTheyAreStoredAgain(String damage) throws Exception {
    int count = 10_000;
    try (Store store = Store.open(folder)) {
      for (int number = 0; number < count; number++) {
        store.reductions().put(Samples.OPERATOR, Samples.key(number), Samples.reduction(number));
      }
    }
    harmLargestFile(damage);
    for (int opening = 0; opening < 12; opening++) {
      int misses = 0;
      try (Store store = Store.open(folder)) {
        for (int number = 0; number < count; number += 7) {
          Reduction found = store.reductions().get(Samples.OPERATOR, Samples.key(number));
          assertThat(found).isIn(null, Samples.reduction(number));
          misses += found == null ? 1 : 0;
          store.reductions().put(Samples.OPERATOR, Samples.key(number), Samples.reduction(number));
        }
      }
      assertThat(misses > 0).isEqualTo(opening == 0);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"flipped", "cut", "emptied", "removed"})
  void aDamagedReductionOrValueIsAMiss(String damage) throws Exception {
    List<Reduction> reductions =
        List.of(Samples.reduction("small"), Samples.reduction("large".repeat(999)));
    try (Store store = Store.open(folder)) {
      store.reductions().put(Samples.OPERATOR, Samples.key(0), reductions.get(0));
      store.reductions().put(Samples.OPERATOR, Samples.key(1), reductions.get(1));
    }
    harm(ColumnFamily.REDUCTIONS, Samples.key(0).toBytes(), damage);
    Hash value = reductions.get(1).value().hash(Digest.SHA256.newHasher());
    harm(ColumnFamily.RECORDS, RecordKey.object(Item.Kind.VALUE, value), damage);
    try (Store store = Store.open(folder)) {
      for (int number = 0; number < 2; number++) {
        Hash key = Samples.key(number);
        assertThat(store.reductions().get(Samples.OPERATOR, key)).isNull();
        store.reductions().put(Samples.OPERATOR, key, reductions.get(number));
        assertThat(store.reductions().get(Samples.OPERATOR, key)).isEqualTo(reductions.get(number));
      }
    }
  }

  @Test
  void aDamagedSubtreeIsStoredAgainByTheNextSnapshot(@TempDir Path sources) throws Exception {
    Files.writeString(Files.createDirectory(sources.resolve("inner")).resolve("a"), "a");
    Tree tree;
    Tree inner;
    try (Store store = Store.open(folder)) {
      tree = store.snapshot(sources);
      inner = store.snapshot(sources.resolve("inner"));
    }
    harm(ColumnFamily.RECORDS, RecordKey.object(Item.Kind.TREE, inner.hash()), "replaced");
    try (Store store = Store.open(folder)) {
      assertThat(store.contents().isComplete(tree)).isFalse();
      assertThat(store.contents().isComplete(store.snapshot(sources))).isTrue();
    }
  }

  @Test
  void aStoredTreeWithANameThatLeavesItsFolderIsRefused(@TempDir Path out) {
    LocalStorage storage = new MemoryStorage();
    Store store =
        new Store(
            new LocalStore(Digest.SHA256, storage, null).parts, Optional.empty(), notice -> {});
    byte[] listing = TreeFormat.write(Map.of("..xa", Samples.file(store, "a")));
    listing[4] = '/';
    Tree tree = new Tree(Digest.SHA256.hash(listing));
    store.objects.write(Item.Kind.TREE, tree.hash(), listing);
    assertThatThrownBy(() -> store.contents().checkout(tree, out.resolve("tree")))
        .hasMessageContaining("'../a' cannot be a name");
    assertThat(out.resolve("a")).doesNotExist();
  }

  @Test
  void lostBookkeepingHidesNoReductionAndReusesNoRunNumber() throws Exception {
    try (Store store = Store.open(folder)) {
      store.reductions().put(Samples.OPERATOR, Samples.key(1), Samples.reduction(1));
      store.runs().begin().append(new byte[9], 9);
    }
    harm(ColumnFamily.RECORDS, RecordKey.OPERATORS, "flipped");
    harm(ColumnFamily.RECORDS, RecordKey.LAST_RUN, "removed");
    harm(ColumnFamily.RECORDS, RecordKey.runChunk(1, 0), "flipped");
    try (Store store = Store.open(folder)) {
      assertThat(store.reductions().get(Samples.OPERATOR, Samples.key(1))).isNotNull();
      assertThat(store.runs().begin().number()).isEqualTo(2);
      assertThatThrownBy(store.runs().chunks(1).iterator()::next)
          .hasMessageContaining("run 1 is damaged");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aLargeBlobThatWasNotSyncedIsCheckedByTheNextWriter(boolean isCut) throws Exception {
    Blob blob;
    try (Store store = Store.open(folder)) {
      Blob other = store.contents().put(Samples.bytes(4 << 20));
      blob = store.contents().put(Samples.bytes(5 << 20));
      Samples.local(store).syncBulk();
      assertThat(store.storage.get(RecordKey.UNSYNCED)).isNull();
      byte[] first = RecordKey.object(Item.Kind.BLOB, other.hash());
      byte[] second = RecordKey.object(Item.Kind.BLOB, blob.hash());
      store.storage.put(
          RecordKey.UNSYNCED, ByteBuffer.allocate(2 * first.length).put(first).put(second).array());
    }
    if (isCut) {
      harmLargestFile("cut");
    }
    try (Store store = Store.open(folder)) {
      assertThat(store.contents().isComplete(blob)).isEqualTo(!isCut);
      store.pins().put("again", store.contents().put(Samples.bytes(5 << 20)));
      assertThat(store.storage.get(RecordKey.UNSYNCED)).isNull();
      Samples.assertWhole(store);
    }
  }

  @Test
  void aLogThatIsCutShortIsReportedAndKeepsWhatCameBefore() throws Exception {
    try (Store store = Store.open(folder)) {
      store.table("t").put(Samples.text("first"), new byte[1]);
      store.flush();
      store.table("t").put(Samples.text("second"), new byte[1]);
    }
    Path log = Samples.files(folder, ".log").get(0);
    Files.write(log, Arrays.copyOf(Files.readAllBytes(log), (int) Files.size(log) - 3));
    try (Store store = Store.open(folder)) {
      assertThat(store.table("t").get(Samples.text("first"))).isNotNull();
      assertThat(store.upkeep().verify().problems()).singleElement().asString().contains("log");
    }
  }

  @Test
  void verifyNamesEachKindOfDamageAndRepairDropsJustThat() throws Exception {
    Blob pinned;
    try (Store store = Store.open(folder)) {
      Samples.putResult(store, 0, 100);
      Samples.putResult(store, 1, 1 << 20);
      Samples.putResult(store, 2, 100);
      Samples.putResult(store, 3, 100);
      pinned = store.contents().put(Samples.text("pinned"));
      store.pins().put("mine", pinned);
      store.runs().begin().append(new byte[9], 9);
    }
    Hash small = Digest.SHA256.hash(Samples.bytes(100, 0));
    Hash chunked = Digest.SHA256.hash(Samples.bytes(1 << 20, 1));
    harm(ColumnFamily.RECORDS, RecordKey.object(Item.Kind.BLOB, small), "replaced");
    harm(
        ColumnFamily.RECORDS,
        RecordKey.chunk(ObjectHead.ownerOf(Item.Kind.BLOB, chunked), 3),
        "cut");
    harm(ColumnFamily.REDUCTIONS, Samples.key(2).toBytes(), "flipped");
    harm(ColumnFamily.RECORDS, RecordKey.object(Item.Kind.BLOB, pinned.hash()), "removed");
    harm(ColumnFamily.RECORDS, RecordKey.runChunk(1, 0), "flipped");
    try (Store store = Store.open(folder)) {
      assertThat(store.upkeep().verify().problems())
          .map(Verification.Problem::subject)
          .containsExactlyInAnyOrder(
              "blob:" + small,
              "blob:" + chunked,
              "thunk:" + Samples.key(0),
              "thunk:" + Samples.key(1),
              "thunk:" + Samples.key(2),
              "run:1",
              "pin mine");
      Verification repair = store.upkeep().repair();
      assertThat(List.of(repair.found(), repair.repaired())).containsExactly(7L, 6L);
      assertThat(Samples.kept(store, 4)).containsExactly(3L);
      store.contents().put(Samples.text("pinned"));
      assertThat(store.upkeep().repair().problems()).isEmpty();
      assertThat(store.upkeep().collect().sizeAfter()).isLessThan(1 << 18);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"flipped", "cut", "removed"})
  void repairKeepsAllThatCanBeReadBesideADamagedFile(String damage) throws Exception {
    int count = 10_000;
    try (Store store = Store.open(folder)) {
      store.reductions().put(Samples.OPERATOR, Samples.key(-5), Samples.reduction("removed"));
      store.upkeep().collect();
      store.reductions().remove(Samples.key(-5));
      store.upkeep().collect();
      synchronized (store.storage) {
        LongStream.range(0, count)
            .forEach(
                number ->
                    store
                        .reductions()
                        .put(Samples.OPERATOR, Samples.key(number), Samples.reduction(number)));
      }
    }
    harmLargestFile(damage);
    try (Store store = Store.open(folder)) {
      Samples.putResult(store, -7, 5 << 20);
      store.pins().put("large", new Item(Item.Kind.THUNK, Samples.key(-7)));
      assertThat(store.upkeep().verify().problems())
          .map(Verification.Problem::subject)
          .containsExactly("a file of the store");
      assertThat(store.upkeep().repair().isSound()).isTrue();
    }
    try (Store store = Store.open(folder)) {
      Verification after = store.upkeep().verify();
      assertThat(after.problems()).isEmpty();
      assertThat(after.pins()).isEqualTo(1);
      assertThat(store.reductions().get(Samples.key(-5))).isNull();
      if (damage.equals("flipped")) {
        assertThat(Samples.kept(store, count)).hasSizeBetween(count - 100, count);
      }
    }
  }

  @Test
  void aCollectionWaitsForARepairAndAKillInThatIsMadeGood() throws Exception {
    try (Store store = Store.open(folder)) {
      LongStream.range(0, 300).forEach(number -> Samples.putResult(store, number, 3000));
    }
    harmLargestFile("flipped");
    try (Store store = Store.open(folder)) {
      assertThatThrownBy(() -> store.upkeep().collect(500_000))
          .hasMessageContaining("verify --repair");
      assertThat(store.upkeep().repair().isSound()).isTrue();
      assertThat(store.upkeep().collect(500_000).sizeAfter()).isBetween(400_000L, 500_000L);
    }
    Files.move(
        folder.resolve("db"), Files.createDirectory(folder.resolve("salvage")).resolve("db"));
    try (Store store = Store.open(folder)) {
      assertThat(Samples.kept(store, 300)).hasSizeGreaterThan(100);
    }
    assertThat(folder.resolve("salvage")).doesNotExist();
  }

  @Test
  void aReductionWhoseContentIsElsewhereIsCountedAndKept() {
    try (Store store = Store.open(folder)) {
      store
          .reductions()
          .put(Samples.OPERATOR, Samples.key(0), Samples.reduction(new Blob(Samples.key(1), 9)));
      assertThat(store.upkeep().repair())
          .extracting(Verification::found, Verification::incomplete)
          .containsExactly(0L, 1L);
      assertThat(Samples.kept(store, 1)).hasSize(1);
    }
  }

  private void assertFoundAndMended(byte[] bytes) {
    Blob blob = new Blob(Digest.SHA256.hash(bytes), bytes.length);
    try (Store reader = Store.openReadOnly(folder)) {
      assertThatThrownBy(() -> reader.contents().read(blob))
          .isInstanceOf(MissingContentException.class);
    }
    try (Store store = Store.open(folder)) {
      assertThatThrownBy(() -> store.contents().copy(blob, folder.resolve("copy")))
          .isInstanceOf(MissingContentException.class);
      assertThat(folder.resolve("copy")).doesNotExist();
      assertThat(store.contents().isComplete(blob)).isFalse();
      store.contents().put(bytes);
    }
    try (Store store = Store.open(folder)) {
      assertThat(Arrays.mismatch(store.contents().read(blob), bytes)).isEqualTo(-1);
    }
  }

  private void harm(ColumnFamily family, byte[] key, String damage) throws RocksDBException {
    try (RocksConnection open = RocksConnection.forWriting(folder.resolve("db"), false)) {
      byte[] record = open.rocks.get(open.handle(family), key);
      if (damage.equals("removed")) {
        open.rocks.delete(open.handle(family), key);
      } else if (damage.equals("replaced")) {
        // With a right checksum, so that only the digest can tell.
        byte[] value = harmed(Checksum.strip(key, record, record.length), "flipped");
        open.rocks.put(open.handle(family), key, Checksum.append(key, value));
      } else {
        open.rocks.put(open.handle(family), key, harmed(record, damage));
      }
    }
  }

  private void harmLargestFile(String damage) throws IOException {
    Path file =
        Collections.max(
            Samples.files(folder, "").stream()
                .filter(path -> path.toString().matches(".*(\\.sst|/large/\\w+)"))
                .toList(),
            Comparator.comparingLong(path -> path.toFile().length()));
    if (damage.equals("removed")) {
      Files.delete(file);
    } else {
      Files.write(file, harmed(Files.readAllBytes(file), damage));
    }
  }

  private static byte[] harmed(byte[] bytes, String damage) {
    if (damage.equals("flipped")) {
      bytes[bytes.length / 2] ^= 1;
      return bytes;
    }
    return Arrays.copyOf(bytes, damage.equals("cut") ? bytes.length / 2 : 0);
  }
}
