package dev.thunkgraph.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.store.files.Removal;
import dev.thunkgraph.store.layout.PinGeneration;
import dev.thunkgraph.store.records.RecordKey;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each test puts back a store, or a part of it, from a backup, which has the pin "release". */
class BackupTest {
  private static final String ADVICE = "thunk verify --repair";
  private static final int OLD = 100;
  private static final int NEW = 5 << 20;

  @TempDir Path folder;
  @TempDir Path backup;
  private final List<String> notices = new ArrayList<>();

  @BeforeEach
  void backUp() throws IOException {
    pin("release", OLD);
    copy(folder, backup);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anOlderDatabaseRollsNoPinBack(boolean isMove) throws IOException {
    try (Store store = open()) {
      Blob blob = store.contents().put(Samples.bytes(NEW));
      if (isMove) {
        store.pins().move("release", blob);
      } else {
        store.pins().put("release", blob);
      }
    }
    restore("db");

    try (Store reader = Store.openReadOnly(folder)) {
      assertPinned(reader, "release", NEW);
    }
    assertReported("db/ is older");
    assertThat(notices).isNotEmpty().allMatch(notice -> notice.contains(ADVICE));
    try (Store store = repairedAndCollected()) {
      assertThat(store.pins().all()).containsOnlyKeys("release");
      assertPinned(store, "release", NEW);
    }
  }

  @Test
  void aPinWhoseContentWentWithTheNewerDatabaseIsReportedByName() throws IOException {
    pin("later", 200);
    restore("db");

    assertReported("db/ is older");
    assertThat(Store.repair(folder, notices::add).problems())
        .anyMatch(problem -> problem.subject().equals("pin later") && !problem.repaired());
  }

  @Test
  void anOlderDatabaseIsNoticedAfterAKillAmidMoves(@TempDir Path killed) throws IOException {
    try (Store store = open()) {
      store.pins().move("release", store.contents().put(Samples.bytes(200)));
      for (String part : List.of("generation", "pins")) {
        copy(folder.resolve(part), killed.resolve(part));
      }
    }
    restoreFrom(killed, "generation", "pins");
    restore("db");

    assertReported("db/ is older");
  }

  @Test
  void aLargeFileThatIsNewerThanTheDatabaseAndThePinsIsRecovered() throws IOException {
    pin("release", NEW);
    restore("db", "pins");

    assertReported("db/ is older");
    try (Store store = repairedAndCollected()) {
      assertPinned(store, "recovered-" + hashOf(NEW), NEW);
    }
  }

  /** With no ledger a writer mends the pins as after a restart, which must settle nothing. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void ofOlderPinsBothVersionsAreKept(boolean followsRestart) throws IOException {
    pin("release", NEW);
    restore("pins");
    if (followsRestart) {
      Files.delete(folder.resolve("db/ledger"));
    }

    assertReported("disagree on the pin 'release'");
    try (Store store = repairedAndCollected()) {
      assertPinned(store, "release", NEW);
      assertPinned(store, "recovered-" + hashOf(OLD), OLD);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {200, NEW})
  void allButTheDatabaseIsNoticed(int size) throws IOException {
    pin("release", size);
    restore("generation", "header", "holder", "large", "pins", "reserve");

    open().close();
    assertThat(notices).singleElement().asString().contains("'release'", ADVICE);

    assertReported("disagree on the pin 'release'");
    assertThat(Store.repair(folder, notices::add).problems())
        .filteredOn(problem -> !problem.repaired())
        .extracting(Verification.Problem::subject)
        .isEqualTo(size == NEW ? List.of("pin release") : List.of());
    try (Store store = open()) {
      assertPinned(store, "recovered-" + hashOf(OLD), OLD);
    }
  }

  @Test
  void aWholeStoreIsSound() throws IOException {
    pin("release", NEW);
    pin("later", 200);
    restore("");

    try (Store reader = Store.openReadOnly(folder)) {
      Samples.assertWhole(reader);
    }
    try (Store store = open()) {
      store.upkeep().collect(0);
      assertThat(store.pins().all()).containsOnlyKeys("release");
      assertPinned(store, "release", OLD);
    }
    assertThat(notices).isEmpty();
  }

  @Test
  void ofNewerPinsBothVersionsAreKept() throws IOException {
    pin("release", NEW);
    restore("db", "generation");

    assertReported("disagree on the pin 'release'");
    try (Store store = repairedAndCollected()) {
      assertPinned(store, "release", OLD);
      assertPinned(store, "recovered-" + hashOf(NEW), NEW);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"db", "pins"})
  void aRemovedPinDoesNotComeBackInSilence(String part) throws IOException {
    try (Store store = open()) {
      store.pins().remove("release");
    }
    restore(part);

    assertReported(part.equals("db") ? "db/ is older" : "pins/ has the pin 'release'");
    try (Store store = repairedAndCollected()) {
      String name = part.equals("db") ? "recovered-" + hashOf(OLD) : "release";
      assertThat(store.pins().all()).containsOnlyKeys(name);
      assertPinned(store, name, OLD);
    }
  }

  @Test
  void aKillBetweenTheCopyAndTheRecordIsNoLoss() throws IOException {
    pin("release", 200);
    restore("db");
    PinGeneration.write(folder, 1, 1, true);

    try (Store reader = Store.openReadOnly(folder)) {
      Samples.assertWhole(reader);
    }
    try (Store store = open()) {
      store.upkeep().collect(0);
      assertPinned(store, "release", OLD);
      Samples.assertWhole(store);
    }
    assertThat(PinGeneration.read(folder).isChanging()).isFalse();
    assertThat(notices).isEmpty();
  }

  @Test
  void aChangeThatFailedIsNoLossAfterAnotherHasSucceeded() {
    pin("other", 200);
    try (Store store = open()) {
      // What a full disk leaves of an unpinning whose record is written later.
      PinGeneration.write(folder, 2, 2, true);
      store.storage.put(RecordKey.pin("other"), null);
      store.pins().put("release", store.contents().put(Samples.bytes(300)));
    }

    try (Store store = open()) {
      store.upkeep().collect(0);
      Samples.assertWhole(store);
      assertPinned(store, "release", 300);
    }
    assertThat(PinGeneration.read(folder).isChanging()).isFalse();
    assertThat(notices).isEmpty();
  }

  private void assertReported(String loss) {
    for (int round = 0; round < 2; round++) {
      try (Store reader = Store.openReadOnly(folder)) {
        assertThat(reader.upkeep().verify().problems())
            .anyMatch(problem -> problem.fault().contains(loss));
      }
      try (Store store = open()) {
        assertThatThrownBy(() -> store.upkeep().collect(0)).hasMessageContainingAll(loss, ADVICE);
      }
    }
  }

  private Store repairedAndCollected() {
    assertThat(Store.repair(folder, notices::add).isSound()).isTrue();
    try (Store store = open()) {
      store.upkeep().collect(0);
      Samples.assertWhole(store);
    }
    return Store.openReadOnly(folder);
  }

  private Store open() {
    return Store.open(folder, Optional.empty(), notices::add);
  }

  private void pin(String name, int size) {
    try (Store store = open()) {
      store.pins().put(name, store.contents().put(Samples.bytes(size)));
    }
  }

  private static Hash hashOf(int size) {
    return Digest.SHA256.hash(Samples.bytes(size));
  }

  private static void assertPinned(Store store, String name, int size) {
    byte[] bytes = store.contents().read((Blob) store.pins().get(name).orElseThrow());
    assertThat(Digest.SHA256.hash(bytes)).isEqualTo(hashOf(size));
  }

  private void restore(String... parts) throws IOException {
    restoreFrom(backup, parts);
  }

  private void restoreFrom(Path source, String... parts) throws IOException {
    for (String part : parts) {
      Removal.delete(folder.resolve(part));
      copy(source.resolve(part), folder.resolve(part));
    }
  }

  private static void copy(Path from, Path to) throws IOException {
    try (Stream<Path> paths = Files.walk(from)) {
      for (Path path : paths.toList()) {
        Path target = to.resolve(from.relativize(path));
        if (!Files.isDirectory(target)) {
          Files.copy(path, target);
        }
      }
    }
  }
}
