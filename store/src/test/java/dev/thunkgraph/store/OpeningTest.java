package dev.thunkgraph.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.store.disk.DiskStorage;
import dev.thunkgraph.store.rocks.OpenMode;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OpeningTest {
  @TempDir Path folder;

  @Test
  void aNewerFormatIsRefusedWithNoFileTouched() throws IOException {
    Store.open(folder).close();
    Files.writeString(folder.resolve("header"), "thunkgraph store\nformat 4\nwho knows what\n");
    Map<Path, FileTime> before = times();
    assertThatThrownBy(() -> Store.open(folder)).hasMessageContaining("has format 4");
    assertThatThrownBy(() -> Store.openReadOnly(folder)).hasMessageContaining("has format 4");
    assertThat(times()).isEqualTo(before);
  }

  @ParameterizedTest
  @ValueSource(strings = {"notes.txt", "header", "lock", "holder"})
  void aFolderOfOtherFilesIsLeftAlone(String name) throws IOException {
    Files.writeString(folder.resolve(name), "mine");
    Map<Path, FileTime> before = times();
    assertThatThrownBy(() -> Store.open(folder)).hasMessageContaining("is not a store");
    assertThat(times()).isEqualTo(before);
  }

  @Test
  void aStoreKeepsItsDigest() {
    Store.open(folder, Optional.of(Digest.BLAKE3), message -> {}).close();
    assertThatThrownBy(() -> Store.open(folder, Optional.of(Digest.SHA256), message -> {}))
        .hasMessageContaining("uses blake3, not sha256");
    try (Store store = Store.open(folder)) {
      assertThat(store.contents().put(new byte[1]).hash())
          .isEqualTo(Digest.BLAKE3.hash(new byte[1]));
    }
  }

  @Test
  void aReaderChangesNothing() throws IOException {
    assertThatThrownBy(() -> Store.openReadOnly(folder.resolve("typo")))
        .hasMessageContaining("there is no store at");
    assertThat(folder).isEmptyDirectory();
    try (Store store = Store.open(folder)) {
      store.runs().begin();
    }
    Map<Path, FileTime> before = times();
    try (Store store = Store.openReadOnly(folder)) {
      assertThat(store.runs().numbers()).containsExactly(1L);
      assertThatThrownBy(() -> store.contents().put(new byte[1]))
          .hasMessageContaining("reading only");
    }
    assertThat(times()).isEqualTo(before);
  }

  @Test
  void aReaderKeepsALargeBlobThatTheWriterCollects() {
    Blob blob;
    try (Store store = Store.open(folder)) {
      blob = store.contents().put(Samples.bytes(4 << 20));
    }
    try (Store reader = Store.openReadOnly(folder);
        Store store = Store.open(folder)) {
      assertThat(store.upkeep().collect(0).objects()).isEqualTo(1);
      assertThat(reader.contents().read(blob)).hasSize(4 << 20);
    }
  }

  @Test
  void manyShortLivesLeaveFewFiles() throws IOException {
    for (int life = 0; life < 60; life++) {
      try (Store store = Store.open(folder)) {
        store.runs().begin().append(new byte[100], 100);
        store.reductions().put(Samples.OPERATOR, Samples.key(life), Samples.reduction(life));
        store.reductions().put(Samples.OPERATOR, Samples.key(-2), Samples.reduction(life));
      }
    }
    assertThat(Samples.files(folder, "")).hasSizeLessThan(35);
    try (Store store = Store.open(folder)) {
      assertThat(store.runs().numbers()).hasSize(60);
      assertThat(store.reductions().get(Samples.key(0))).isEqualTo(Samples.reduction(0));
      assertThat(store.reductions().get(Samples.key(-2))).isEqualTo(Samples.reduction(59));
    }
  }

  @Test
  void aLargeBlobThatIsRepeatedOrBreaksOffTakesNoRoom() throws IOException {
    try (Store store = Store.open(folder)) {
      store.contents().put(Samples.zeros(8 << 20, () -> {}));
      store.contents().put(Samples.zeros(8 << 20, () -> {}));
      InputStream broken =
          Samples.zeros(
              13 << 20,
              () -> {
                throw new IllegalStateException("broke off");
              });
      assertThatThrownBy(() -> store.contents().put(broken)).hasMessage("broke off");
    }
    assertThat(Samples.sizeOf(folder)).isBetween(8L << 20, 9L << 20);
  }

  @Test
  void afterManyMissesTheEarlierKeysAreKnownExactly() {
    try (Store store = Store.open(folder)) {
      for (int number = 0; number < 20_000; number++) {
        store.reductions().put(Samples.OPERATOR, Samples.key(number), Samples.reduction(number));
      }
    }
    DiskStorage storage = new DiskStorage(folder, Digest.SHA256, OpenMode.READ, null);
    try {
      assertThat(storage.mayHaveReduction(Samples.key(-7), Samples.key(-8))).isFalse();
      for (long absent = -2;
          storage.mayHaveReduction(Samples.OPERATOR, Samples.key(absent));
          absent--) {
        assertThat(storage.getReduction(Samples.key(absent))).isNull();
      }
      for (int number = 0; number < 20_000; number++) {
        assertThat(storage.mayHaveReduction(Samples.OPERATOR, Samples.key(number))).isTrue();
      }
    } finally {
      storage.close();
    }
  }

  private Map<Path, FileTime> times() throws IOException {
    Map<Path, FileTime> times = new HashMap<>();
    try (Stream<Path> paths = Files.walk(folder)) {
      for (Path path : paths.toList()) {
        times.put(path, Files.getLastModifiedTime(path));
      }
    }
    return times;
  }
}
