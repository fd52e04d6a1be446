package dev.thunkgraph.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.store.files.Removal;
import dev.thunkgraph.store.records.Checksum;
import dev.thunkgraph.store.records.RecordKey;
import dev.thunkgraph.store.records.Reduction;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each test takes away or harms a file that RocksDB keeps its own books in, or a whole table. */
class LossTest {
  private static final String ADVICE = "thunk verify --repair";

  @TempDir Path folder;
  private final List<String> notices = new ArrayList<>();

  private Store open() {
    return Store.open(folder, Optional.empty(), notices::add);
  }

  private void pin(String name, int size) {
    try (Store store = open()) {
      store.pins().put(name, store.contents().put(Samples.bytes(size)));
    }
  }

  private static void assertPinned(Store store, String name, int size) {
    byte[] bytes = store.contents().read((Blob) store.pins().get(name).orElseThrow());
    assertThat(Arrays.mismatch(bytes, Samples.bytes(size))).isEqualTo(-1);
  }

  private Path last(String part) throws IOException {
    return Samples.files(folder, "").stream()
        .filter(file -> folder.relativize(file).toString().contains(part))
        .reduce((first, second) -> second)
        .orElseThrow();
  }

  private static void change(Path file, UnaryOperator<byte[]> change) throws IOException {
    Files.write(file, change.apply(Files.readAllBytes(file)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"CURRENT", "MANIFEST", "header"})
  void writersRefuseUntilARepairRebuildsTheBookkeeping(String name) throws IOException {
    pin("small", 100);
    pin("large", 5 << 20);
    Files.delete(last(name));
    List<Path> files = Samples.files(folder, "");

    for (int attempt = 0; attempt < 2; attempt++) {
      assertThatThrownBy(this::open).hasMessageContaining(ADVICE);
      assertThatThrownBy(() -> Store.openForUpkeep(folder, notices::add))
          .hasMessageContaining(ADVICE);
    }
    try (Store reader = Store.openReadOnly(folder)) {
      assertPinned(reader, "small", 100);
      assertThat(reader.upkeep().verify().isSound()).isFalse();
    }
    assertThat(Samples.files(folder, "")).isEqualTo(files);

    assertThat(Store.repair(folder, notices::add))
        .extracting(Verification::found, Verification::repaired)
        .containsExactly(1L, 1L);
    try (Store store = open()) {
      store.upkeep().collect(0);
      assertPinned(store, "small", 100);
      assertPinned(store, "large", 5 << 20);
      Samples.assertWhole(store);
    }
  }

  /** A link to itself cannot be listed by any user, as with no permission or no descriptor left. */
  @Test
  void aDatabaseThatCannotBeListedIsNotTakenForAnEmptyOne(@TempDir Path aside) throws IOException {
    open().close();
    Path db = folder.resolve("db");
    Files.move(db, aside.resolve("db"));
    Files.createSymbolicLink(db, db);

    assertThatThrownBy(() -> Store.openReadOnly(folder)).hasMessageContaining("cannot list " + db);
    assertThatThrownBy(this::open).hasMessageContaining("cannot list " + db);
    assertThat(db).isSymbolicLink();
  }

  @Test
  void aManifestThatIsCutAtAnyByteIsRefused() throws IOException {
    pin("first", 100);
    pin("second", 200);
    Path manifest = last("MANIFEST");
    byte[] whole = Files.readAllBytes(manifest);
    for (int length = 0; length < whole.length; length++) {
      Files.write(manifest, Arrays.copyOf(whole, length));
      assertThatThrownBy(this::open).hasMessageContaining(ADVICE);
    }
  }

  /** A store of format 2 has no ledger, and a cut between two records leaves a valid manifest. */
  @Test
  void withNoLedgerACutManifestCostsNoIngestedTable() throws IOException {
    byte[] key = {1};
    pin("first", 100);
    long before;
    try (Store store = open()) {
      before = Files.size(last("MANIFEST"));
      store.table("t").put(key, Samples.bytes(4 << 20));
    }
    Files.delete(last("ledger"));
    change(last("MANIFEST"), bytes -> Arrays.copyOf(bytes, (int) before));

    assertThatThrownBy(this::open).hasMessageContainingAll("does not list", ADVICE);
    assertThat(Store.repair(folder, notices::add).isSound()).isTrue();
    try (Store store = open()) {
      assertThat(store.table("t").get(key).length).isEqualTo(4 << 20);
    }
  }

  @Test
  void aDeletedLogCostsNoPinAndIsReportedUntilARepair() throws IOException {
    pin("small", 100);
    for (Path log : Samples.files(folder, ".log")) {
      Files.delete(log);
    }

    for (int opening = 1; opening <= 2; opening++) {
      try (Store store = opening == 1 ? Store.openForUpkeep(folder, notices::add) : open()) {
        assertPinned(store, "small", 100);
        assertThat(notices).hasSize(opening).allMatch(notice -> notice.contains(ADVICE));
        assertThat(store.upkeep().verify().isSound()).isFalse();
        assertThatThrownBy(store.upkeep()::collect).hasMessageContaining(ADVICE);
      }
    }
    assertThat(Store.repair(folder, notices::add).isSound()).isTrue();
    try (Store store = open()) {
      Samples.assertWhole(store);
    }
    assertThat(notices).hasSize(2);
  }

  @Test
  void aLogThatIsDeletedUnderItsWriterCostsNoPin() throws IOException {
    try (Store store = open()) {
      store.pins().put("before", store.contents().put(Samples.bytes(100)));
      Files.delete(last(".log"));
      store.pins().put("after", store.contents().put(Samples.bytes(200)));
    }

    try (Store store = open()) {
      assertPinned(store, "before", 100);
      assertPinned(store, "after", 200);
      Samples.assertWhole(store);
    }
  }

  /** A batch of many reductions begins a new log, and leaves the other records in the old one. */
  @ParameterizedTest
  @ValueSource(strings = {"deleted", "emptied", "cut"})
  void theLossOfAnEarlierLogIsReportedAndCostsNoPin(String harm) throws IOException {
    pin("moved", 100);
    try (Store store = open()) {
      Samples.putResult(store, 0, 10);
      store.pins().put("moved", store.contents().put(Samples.bytes(200)));
      synchronized (store.storage) {
        for (long key = 1; key <= 8192; key++) {
          store.reductions().put(Samples.OPERATOR, Samples.key(key), Samples.reduction(key));
        }
      }
    }
    List<Path> logs = Samples.files(folder, ".log");
    assertThat(logs).hasSize(2);
    if (harm.equals("deleted")) {
      Files.delete(logs.get(0));
    } else {
      change(logs.get(0), bytes -> Arrays.copyOf(bytes, harm.equals("cut") ? 50 : 0));
    }

    try (Store reader = Store.openReadOnly(folder)) {
      assertPinned(reader, "moved", 200);
      assertThat(reader.upkeep().verify().isSound()).isFalse();
    }
    try (Store store = open()) {
      assertThat(notices).singleElement().asString().contains("an earlier log", ADVICE);
      assertPinned(store, "moved", 200);
    }
  }

  @Test
  void inFormat2ALargeBlobWhosePinIsLostIsPinnedAsRecovered() throws IOException {
    pin("large", 5 << 20);
    Files.delete(last(".copy"));
    Files.delete(last(".log"));
    makeFormat2();

    assertRepairRecovers(5 << 20);
  }

  /** No writer may take the pins that it can read for all that there are. */
  @Test
  void inFormat2ALargeBlobWhosePinIsInADamagedBlockIsPinnedAsRecovered() throws IOException {
    try (Store store = open()) {
      // These fill blocks of their own, so that opening reads none that has the pin.
      store.contents().put(Samples.text("x".repeat(5000)));
      store.table("t").put(Samples.text("row"), Samples.bytes(5000));
      store.pins().put("large", store.contents().put(Samples.bytes(5 << 20)));
      store.storage.put(RecordKey.WINNERS, new byte[5000]);
    }
    open().close();
    makeFormat2();
    Path table = last(".sst");
    String text = Files.readString(table, ISO_8859_1);
    String hash = new String(Digest.SHA256.hash(Samples.bytes(5 << 20)).toBytes(), ISO_8859_1);
    Files.writeString(table, text.replace(hash.substring(8), "?".repeat(24)), ISO_8859_1);

    assertRepairRecovers(5 << 20);
  }

  private void makeFormat2() throws IOException {
    Removal.delete(folder.resolve("pins"));
    Files.delete(last("ledger"));
    Files.delete(last("generation"));
    Files.writeString(last("header"), Files.readString(last("header")).replace("t 3", "t 2"));
  }

  private void assertRepairRecovers(int size) {
    assertThat(Store.repair(folder, notices::add).pins()).isEqualTo(1);
    try (Store store = open()) {
      store.upkeep().collect(0);
      String name = store.pins().all().firstKey();
      assertThat(name).startsWith("recovered-");
      assertPinned(store, name, size);
    }
  }

  @Test
  void aLogThatIsCutOrChangedCostsNoPinnedByte() throws IOException {
    for (int size = 100; size < 360; size += 13) {
      pin("pin " + size, size);
      int at = size - 100;
      change(
          last(".log"),
          bytes -> {
            bytes[at] ^= 0x55;
            return at % 2 == 0 ? Arrays.copyOf(bytes, at) : bytes;
          });

      assertThat(Store.repair(folder, notices::add))
          .extracting(Verification::found, Verification::repaired)
          .containsExactly(1L, 1L);
      try (Store store = open()) {
        assertPinned(store, "pin " + size, size);
      }
    }
  }

  /** RocksDB passes over a whole block of zeros with no complaint, whatever its options. */
  @ParameterizedTest
  @ValueSource(ints = {4096, 32768})
  void nothingThatRestsOnARaceOutlivesAHoleInTheLog(int hole) throws IOException {
    try (Store store = open()) {
      for (int number = 0; number < 300; number++) {
        Reduction.Basis basis =
            number == 299
                ? Reduction.Basis.DERIVED
                : number == 0 ? Reduction.Basis.WINNER : Reduction.Basis.KEY;
        store
            .reductions()
            .put(Samples.OPERATOR, Samples.key(number), Samples.raced("x".repeat(300), basis));
        store.flush();
      }
    }
    change(
        last(".log"),
        bytes -> {
          Arrays.fill(bytes, 0, hole, (byte) 0);
          return bytes;
        });

    try (Store store = open()) {
      assertThat(Samples.kept(store, 300)).contains(298L).doesNotContain(0L, 299L);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aWinnerInADamagedBlockIsNeverRunAgainBesideWhatRestsOnIt(boolean isServedFirst)
      throws IOException {
    try (Store store = open()) {
      Reduction winner = Samples.raced("the winner", Reduction.Basis.WINNER);
      store.reductions().put(Samples.OPERATOR, Samples.key(0), winner);
    }
    try (Store store = open()) {
      Reduction above = Samples.raced("above", Reduction.Basis.DERIVED);
      store.reductions().put(Samples.OPERATOR, Samples.key(1), above);
    }
    for (Path table : Samples.files(folder, ".sst")) {
      String text = Files.readString(table, ISO_8859_1);
      Files.writeString(table, text.replace("the winner", "THE WINNER"), ISO_8859_1);
    }

    try (Store store = open()) {
      if (isServedFirst) {
        assertThat(store.reductions().get(Samples.key(1))).isNotNull();
        assertThatThrownBy(() -> store.reductions().get(Samples.key(0)))
            .hasMessageContaining(ADVICE);
      } else {
        assertThat(store.reductions().get(Samples.key(0))).isNull();
        assertThat(store.reductions().get(Samples.key(1))).isNull();
      }
    }
    try (Store store = open()) {
      assertThat(Samples.kept(store, 2)).isEmpty();
    }
  }

  @Test
  void aLostListingKeepsItsFilesUntilThePinIsRemoved() throws IOException {
    Blob blob;
    try (Store store = open()) {
      blob = store.contents().put(Samples.bytes(100));
    }
    try (Store store = open()) {
      store
          .pins()
          .put("tree", store.contents().putTree(Map.of("f", new TreeEntry.File(blob, false))));
    }
    open().close();
    Files.delete(last(".sst"));

    for (int repair = 0; repair < 2; repair++) {
      assertThat(Store.repair(folder, notices::add).problems())
          .anyMatch(problem -> problem.subject().equals("pin tree") && !problem.repaired());
    }
    try (Store store = open()) {
      store.runs().begin().summarize(Samples.text("a run"));
      assertThatThrownBy(() -> store.upkeep().collect(0)).hasMessageContaining("pin tree needs");
      assertThatThrownBy(() -> store.upkeep().collect(0, 0)).hasMessageContaining("pin tree needs");
      assertThat(store.runs().numbers()).hasSize(1);
      assertThat(store.contents().isComplete(blob)).isTrue();
      store.pins().remove("tree");
      assertThat(store.upkeep().collect(0).objects()).isEqualTo(1);
    }
  }

  @Test
  void aTableThatIsCutShortGivesUpAllBeforeTheCutAndIsKeptUntilACollection() throws IOException {
    try (Store store = open()) {
      LongStream.range(0, 200).forEach(number -> store.contents().put(Samples.bytes(3000, number)));
    }
    change(last(".sst"), bytes -> Arrays.copyOf(bytes, bytes.length / 2));

    assertThat(Store.repair(folder, notices::add).objects()).isBetween(98L, 106L);
    assertThat(Samples.files(folder.resolve("damaged"), ".sst")).hasSize(1);
    try (Store store = open()) {
      store.upkeep().collect();
    }
    assertThat(folder.resolve("damaged")).doesNotExist();
  }

  @Test
  void aRebuildKeepsTheLatestOfEachRecordWhateverTheNumbersOfTheFiles() throws IOException {
    byte[] key = {1};
    try (Store store = open()) {
      for (int round = 0; round < 6; round++) {
        synchronized (store.storage) {
          store.table("t").put(key, Samples.bytes(round % 2 == 1 ? 4 << 20 : 1, round));
          store.table("t").put(Samples.text("gone"), round == 5 ? new byte[0] : key);
          store.table("t").remove(Samples.text(round == 5 ? "gone" : "other"));
        }
        store.flush();
        if (round == 2) {
          Samples.local(store).reclaim();
        }
      }
    }
    Files.delete(last("MANIFEST"));
    Store.repair(folder, notices::add);

    try (Store store = open()) {
      assertThat(Arrays.equals(store.table("t").get(key), Samples.bytes(4 << 20, 5))).isTrue();
      assertThat(store.table("t").get(Samples.text("gone"))).isNull();
    }
    assertThat(folder.resolve("damaged")).isEmptyDirectory();
  }

  @Test
  void aLargeFileThatIsPutBackIsFoundByARepair(@TempDir Path backup) throws IOException {
    pin("large", 5 << 20);
    Path file = last("large/");
    Files.move(file, backup.resolve("file"));
    assertThat(Store.repair(folder, notices::add).isSound()).isFalse();

    Files.move(backup.resolve("file"), file);

    assertThat(Store.repair(folder, notices::add).isSound()).isTrue();
    try (Store store = open()) {
      assertPinned(store, "large", 5 << 20);
    }
  }

  @Test
  void aPinnedResultOutlivesItsReductionAndDoesNotBringItBack() throws IOException {
    try (Store store = open()) {
      Samples.putResult(store, 0, 100);
      Value result = store.reductions().get(Samples.key(0)).value();
      store.pins().put("result", new Item(Item.Kind.THUNK, Samples.key(0)));
      store.reductions().remove(Samples.key(0));

      assertThat(store.catalog().value(store.pins().item("result").orElseThrow().hash()))
          .contains(result);
    }
    Files.delete(last("CURRENT"));
    assertThat(Store.repair(folder, notices::add).isSound()).isTrue();
    try (Store store = open()) {
      assertThat(store.reductions().get(Samples.key(0))).isNull();
      assertThat(store.upkeep().collect(0).objects()).isZero();
      Samples.assertWhole(store);
    }
  }

  /** The pin and the result are in a table by then, and their removals only in the log. */
  @Test
  void whatWasRemovedStaysRemovedWhenTheLogIsLost() throws IOException {
    byte[] marks = Samples.text("marks");
    pin("kept", 100);
    pin("removed", 200);
    long run;
    try (Store store = open()) {
      run = store.runs().begin().number();
      putResultOfRun(store, 0, run);
    }
    try (Store store = open()) {
      store.pins().remove("removed");
      assertThat(store.reductions().replaceForgetMarks(null, marks)).isTrue();
      store.reductions().remove(Samples.key(0));
    }
    Files.delete(last(".log"));

    try (Store store = open()) {
      assertThat(store.reductions().get(Samples.key(0))).isNull();
      assertThat(store.reductions().forgetMarks()).isEqualTo(marks);
      String recovered = "recovered-" + Digest.SHA256.hash(Samples.bytes(200));
      assertThat(store.pins().all()).containsOnlyKeys("kept", recovered);
      assertPinned(store, recovered, 200);
      long later = store.runs().begin().number();
      assertThat(later).isGreaterThan(run);
      putResultOfRun(store, 1, later);
    }
    Files.delete(last("CURRENT"));
    assertThat(Store.repair(folder, notices::add).isSound()).isTrue();
    try (Store store = open()) {
      assertThat(Samples.kept(store, 2)).containsExactly(1L);
    }
  }

  private static void putResultOfRun(Store store, long key, long run) {
    Value value = Samples.reduction(key).value();
    store
        .reductions()
        .put(
            Samples.OPERATOR,
            Samples.key(key),
            new Reduction(value, run, 1, new byte[0], Reduction.Basis.KEY));
  }

  @Test
  void aLostCopyOfWhatWasForgottenIsWrittenAgain() throws IOException {
    try (Store store = open()) {
      assertThat(store.reductions().replaceForgetMarks(null, Samples.text("marks"))).isTrue();
    }
    Path copy = last("forgotten");
    byte[] whole = Files.readAllBytes(copy);
    Files.write(copy, new byte[3]);

    open().close();

    assertThat(copy).hasBinaryContent(whole);
  }

  @Test
  void aPinnedResultIsWholeWithoutTheRecordOfWhatItRead() {
    try (Store store = open()) {
      Item reads = Item.of(store.contents().putTree(Map.of("reads", Samples.file(store, "a"))));
      byte[] note = RecordKey.object(reads.kind(), reads.hash());
      note[0] = Reduction.NAMES_A_TREE;
      store
          .reductions()
          .put(
              Samples.OPERATOR,
              Samples.key(0),
              new Reduction(Samples.reduction("kept").value(), 0, 0, note, Reduction.Basis.KEY));
      store.pins().put("result", new Item(Item.Kind.THUNK, Samples.key(0)));
      store.storage.put(RecordKey.object(reads.kind(), reads.hash()), null);

      assertThat(store.upkeep().verify().problems()).isEmpty();
      store.upkeep().collect(0);
      assertThat(store.pins().item("result")).isPresent();
    }
  }

  @Test
  void aLostSecondCopyIsReportedAndWrittenAgain() throws IOException {
    pin("small", 100);
    Files.delete(last("pins/"));

    try (Store store = open()) {
      assertThat(store.upkeep().verify().problems()).singleElement().asString().contains("small");
      assertThat(store.upkeep().repair().isSound()).isTrue();
      Samples.assertWhole(store);
    }
  }

  @Test
  void afterALossOfPowerOnlyWhatWasSyncedMustBeThere() throws IOException {
    pin("small", 100);
    try (Store store = open()) {
      Samples.putResult(store, 0, 100);
    }
    Files.write(last(".log"), new byte[100]);
    Files.write(last("pins/"), new byte[0]);
    change(
        last("ledger"),
        record -> {
          byte[] ofEarlierBoot = Arrays.copyOf(record, record.length - Checksum.SIZE);
          ofEarlierBoot[0] ^= 1;
          return Checksum.append(Samples.text("ledger"), ofEarlierBoot);
        });

    try (Store reader = Store.openReadOnly(folder)) {
      Samples.assertWhole(reader);
    }
    try (Store store = open()) {
      assertPinned(store, "small", 100);
      assertThat(Samples.kept(store, 1)).isEmpty();
      Samples.assertWhole(store);
    }
  }
}
