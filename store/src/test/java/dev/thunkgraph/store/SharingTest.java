package dev.thunkgraph.store;

import static dev.thunkgraph.store.Samples.OPERATOR;
import static dev.thunkgraph.store.Samples.key;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import dev.thunkgraph.store.files.Lease;
import dev.thunkgraph.store.keptfolders.KeptFolder;
import dev.thunkgraph.store.owner.StoreService;
import dev.thunkgraph.store.protocol.CollectionGoal;
import dev.thunkgraph.store.protocol.Request;
import dev.thunkgraph.store.protocol.SocketConnection;
import dev.thunkgraph.store.protocol.SocketFile;
import dev.thunkgraph.store.records.Reduction;
import dev.thunkgraph.store.runs.Runs;
import java.io.IOException;
import java.lang.ref.Reference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Several users of one store. Within a JVM they go through the socket, as processes do. */
@SuppressWarnings("ReachabilityFenceUsage")
class SharingTest {
  private static final CollectionGoal ALL = new CollectionGoal(-1, 0, 0, Integer.MAX_VALUE, 0);

  @TempDir Path folder;
  private final List<Store> opened = new ArrayList<>();

  @AfterEach
  void closeAll() {
    opened.forEach(Store::close);
  }

  private Store open() {
    Store store = Store.open(folder);
    opened.add(store);
    return store;
  }

  @Test
  void aProcessThatIsAloneHasNoSocket() {
    open().pins().put("a", opened.get(0).contents().put(new byte[1]));

    assertThat(folder.toFile().list()).doesNotContain("socket", "clients");
  }

  @Test
  void eachFindsWhatTheOthersHaveFlushedAndTheLastLeavesNothingBehind() {
    List<Store> all = List.of(open(), open(), open());
    for (int number = 0; number < all.size(); number++) {
      all.get(number).reductions().put(key(10 + number), key(number), Samples.reduction(number));
      all.get(number).flush();
    }

    for (Store store : all) {
      store.reductions().catchUp();
      for (int number = 0; number < all.size(); number++) {
        assertThat(store.reductions().get(key(10 + number), key(number)))
            .isEqualTo(Samples.reduction(number));
      }
    }
    closeAll();
    assertThat(folder.resolve("socket")).doesNotExist();
    assertThat(folder.resolve("clients")).isEmptyDirectory();
  }

  @Test
  void aClientAsksTheOwnerOnlyAboutTheOperatorsOfOthers() {
    Store owner = open();
    Store client = open();
    client.reductions().put(OPERATOR, key(1), Samples.reduction(1));
    client.flush();
    client.reductions().catchUp();

    assertThat(client.reductions().mayHaveInherited(OPERATOR)).isFalse();
    assertThat(owner.reductions().mayHaveInherited(OPERATOR)).isTrue();
  }

  @Test
  void afterManyMissesAClientKnowsTheKeysUntilAnotherHasWrittenMore() {
    Store owner = open();
    owner.reductions().put(OPERATOR, key(0), Samples.reduction(0));
    Store client = open();
    for (int absent = 10; client.storage.mayHaveReduction(OPERATOR, key(absent)); absent++) {
      assertThat(client.reductions().get(OPERATOR, key(absent))).isNull();
    }
    client.reductions().put(OPERATOR, key(1), Samples.reduction(1));
    client.flush();
    client.reductions().catchUp();
    assertThat(client.storage.mayHaveReduction(OPERATOR, key(2))).isFalse();

    owner.reductions().put(OPERATOR, key(2), Samples.reduction(2));
    client.reductions().catchUp();

    for (int number = 0; number <= 2; number++) {
      assertThat(client.reductions().get(OPERATOR, key(number)))
          .isEqualTo(Samples.reduction(number));
    }
  }

  @Test
  void whatAClientIsShownSurvivesAKillOfTheOwner() {
    Store owner = open();
    Store client = open();
    Blob blob = owner.contents().put(Samples.text("the same"));

    client.contents().put(Samples.text("the same"));

    try (Store onDisk = Store.openReadOnly(folder)) {
      assertThat(onDisk.contents().isComplete(blob)).isTrue();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {100, 5 << 20})
  void contentThatAClientHoldsOutlivesEveryOwnersCollections(int size) {
    Store owner = open();
    Store holder = open();
    Store other = open();
    Blob blob = holder.contents().put(Samples.bytes(size));
    holder.flush();

    owner.upkeep().collect(0);
    owner.close();
    other.upkeep().collect(0);

    assertThat(holder.contents().read(blob)).isEqualTo(Samples.bytes(size));
    holder.close();
    assertThat(other.upkeep().collect(0).objects()).isEqualTo(1);
    Reference.reachabilityFence(blob);
  }

  @Test
  void aClientLetsGoOfWhatItsProgramCannotReach() {
    open();
    Store client = open();
    for (int number = 0; number < 4; number++) {
      Samples.putResult(client, number, 100_000);
    }

    assertThat(client.upkeep().collect(0).objects()).isEqualTo(4);
  }

  @Test
  void aNewOwnerCollectsNothingWhileAClientOfTheLastIsSilent() throws IOException {
    Store first = open();
    Samples.putResult(first, 1, 100);
    first.runs().begin();
    first.close();
    Store next;
    try (Lease suspended = Lease.take(folder.resolve(StoreService.CLIENTS))) {
      Files.createDirectory(suspended.folder);
      next = open();

      assertThat(next.maintenance.collect(ALL)).isNull();
      assertThat(next.runs().drop(1)).isFalse();
    }

    assertThat(next.maintenance.collect(ALL).reductions()).isEqualTo(1);
  }

  @Test
  void noCollectionBeginsWhileAClientExportsWhoeverOwnsTheStore() {
    Store owner = open();
    Store exporter = open();
    Store other = open();

    try (BundleWriter writer = new BundleWriter(exporter, folder.resolve("bundle"))) {
      assertThat(owner.maintenance.collect(ALL)).isNull();
      owner.close();
      exporter.reductions().catchUp();
      assertThat(other.maintenance.collect(ALL)).isNull();
    }

    assertThat(other.upkeep().collect(0).objects()).isZero();
  }

  @Test
  void aLargeBlobOutlivesTheOwnerUnderWhichItWasBegun() {
    Store owner = open();
    Store client = open();

    Blob blob =
        client
            .contents()
            .put(
                Samples.zeros(
                    5 << 20,
                    () -> {
                      owner.close();
                      open().upkeep().collect(0);
                    }));

    assertThat(open().contents().read(blob)).hasSize(5 << 20);
    Samples.assertWhole(client);
  }

  @Test
  void runsHaveNumbersOfTheirOwnAndALiveOneIsNotDropped() {
    Store owner = open();
    Store client = open();
    Store other = open();
    Runs.Writer first = client.runs().begin();
    assertThat(owner.runs().begin().number()).isEqualTo(2);
    owner.close();
    assertThat(other.runs().begin().number()).isEqualTo(3);
    first.append(Samples.text("still here"), 5);
    client.flush();

    other.upkeep().collect(0, 0);

    assertThat(other.runs().numbers()).containsExactly(1L, 3L);
    assertThat(other.runs().chunk(1, 0)).isEqualTo(Samples.text("still"));
  }

  @Test
  void thePartsThatAClientDropsFromARingGiveTheirRoomBack() {
    Store owner = open();
    Store client = open();
    client.upkeep().cap(64 << 20);
    Runs.Writer run = client.runs().begin();
    run.summarize(new byte[1]);

    for (int chunk = 0; chunk < 20; chunk++) {
      run.appendToRing(Samples.bytes(1 << 20), 1 << 20);
      client.flush();
    }

    assertThat(owner.upkeep().size()).isLessThan(10 << 20);
    Samples.assertWhole(owner);
  }

  @Test
  void theFirstWinnerStandsAndStaysWhileAClientHoldsIt() {
    Store owner = open();
    Store client = open();
    Reduction first = Samples.raced("first", Reduction.Basis.WINNER);
    Reduction second = Samples.raced("second", Reduction.Basis.WINNER);
    long before = client.reductions().holdWinners();

    assertThat(client.reductions().putWinner(OPERATOR, key(1), first, rival -> true)).isTrue();
    assertThat(owner.reductions().putWinner(OPERATOR, key(1), second, rival -> true)).isFalse();
    assertThat(open().reductions().putWinner(OPERATOR, key(1), second, rival -> true)).isFalse();
    owner.upkeep().collect(0);
    assertThat(owner.reductions().get(key(1))).isEqualTo(first);

    client.reductions().releaseWinners();
    assertThat(client.reductions().get(key(1))).isNull();
    assertThat(client.reductions().holdWinners()).isNotEqualTo(before);
  }

  @Test
  void aLostWinnerIsKnownToAllAndToTheNextOwner() {
    Store owner = open();
    Store client = open();
    open().reductions().loseWinners();
    assertThat(owner.reductions().lostWinners()).isEqualTo(1);
    owner.close();

    client.reductions().catchUp();

    assertThat(client.reductions().lostWinners()).isEqualTo(1);
  }

  @Test
  void aClientChangesPinsAndIsToldWhatIsWrongWithOne() {
    Store owner = open();
    Store client = open();
    Blob blob = client.contents().put(Samples.text("kept"));

    client.pins().put("a", blob);
    client.pins().move("b", blob);
    assertThat(owner.pins().all()).containsOnlyKeys("a", "b");
    assertThat(List.of(client.pins().remove("a"), client.pins().remove("a")))
        .containsExactly(true, false);

    assertThatThrownBy(() -> client.pins().put("", blob))
        .isInstanceOf(IllegalArgumentException.class);
    assertThatThrownBy(() -> client.pins().put("c", new Blob(key(1), 1)))
        .isInstanceOf(StoreException.class)
        .hasMessageContaining("is not in the store");
    assertThat(Store.repair(folder, notice -> {}).pins()).isEqualTo(1);
  }

  @Test
  void aClientsCapHolds() {
    Store owner = open();
    Store client = open();
    client.upkeep().cap(4 << 20);
    for (int number = 0; number < 60; number++) {
      Samples.putResult(client, number, 200_000);
    }
    client.close();

    assertThat(owner.upkeep().size()).isLessThanOrEqualTo(4 << 20);
    assertThat(Samples.kept(owner, 60)).contains(59L);
    Samples.assertWhole(owner);
  }

  @Test
  void aKeptFolderThatOneLendsIsLeftAloneByTheOthers() {
    Store owner = open();
    Store client = open();
    Tree tree = client.contents().putTree(Map.of("a", Samples.file(client, "text")));
    client.flush();
    KeptFolder lent = client.borrow(tree, () -> {});

    owner.upkeep().collect();
    KeptFolder second = owner.borrow(tree, () -> {});

    assertThat(second.path()).isNotEqualTo(lent.path());
    assertThat(lent.isIntact()).isTrue();
    lent.release();
    second.release();
    owner.upkeep().collect();
    assertThat(folder.resolve("folders")).isEmptyDirectory();
    assertThat(client.borrow(tree, () -> {}).path().resolve("a")).hasContent("text");
  }

  @Test
  void anInterruptStaysPendingAndBreaksNoConnection() {
    Store owner = open();
    Store client = open();

    Thread.currentThread().interrupt();
    Blob blob = client.contents().put(Samples.bytes(1 << 20));
    client.pins().put("a", blob);

    assertThat(Thread.interrupted()).isTrue();
    assertThat(owner.pins().get("a")).contains(blob);
  }

  @Test
  void aPathTooLongForASocketIsNoObstacleNorIsADeletedSocket() throws IOException {
    folder = folder.resolve("long".repeat(50));
    Store owner = open();
    open();
    Files.delete(folder.resolve("socket"));

    open().runs().begin();

    assertThat(owner.runs().numbers()).containsExactly(1L);
  }

  @Test
  void theSocketLetsNobodyInWhoCannotWriteToTheStore() throws IOException {
    Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwx------"));
    open();
    open();

    assertThat(
            PosixFilePermissions.toString(Files.getPosixFilePermissions(folder.resolve("socket"))))
        .isEqualTo("rwx------");
  }

  @Test
  void aMalformedMessageGetsAClearErrorAndHarmsNobody() throws IOException {
    Store owner = open();
    Store client = open();
    try (SocketConnection connection = SocketFile.connect(folder)) {
      ByteWriter otherVersion = new ByteWriter(8);
      otherVersion.writeByte(Request.VERSION + 1);

      assertThat(new String(connection.exchange(otherVersion, () -> {}), UTF_8))
          .contains("another version");
      assertThat(new String(connection.exchange(Request.PIN.begin(), () -> {}), UTF_8))
          .contains("malformed");
      ByteWriter fewerThanNoRuns = Request.COLLECT.begin();
      LongStream.of(0, 0, 0, -1, 0).forEach(fewerThanNoRuns::writeSigned);
      assertThat(new String(connection.exchange(fewerThanNoRuns, () -> {}), UTF_8))
          .contains("cannot be negative");
    }

    client.runs().begin();
    Samples.assertWhole(owner);
  }
}
