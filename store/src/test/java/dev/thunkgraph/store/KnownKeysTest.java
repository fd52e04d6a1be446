package dev.thunkgraph.store;

import static dev.thunkgraph.store.Samples.OPERATOR;
import static dev.thunkgraph.store.Samples.key;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.store.records.ColumnFamily;
import dev.thunkgraph.store.rocks.Database;
import dev.thunkgraph.store.rocks.OpenMode;
import dev.thunkgraph.store.rocks.formats.DatabaseFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KnownKeysTest {
  private static final int COUNT = 30_001;

  @TempDir Path folder;

  @BeforeEach
  void fill() {
    try (Store store = Store.open(folder)) {
      LongStream.range(0, COUNT).forEach(number -> Child.step(store, number));
    }
  }

  @Test
  void theNextWritersKnowEveryKeyAndRuleOutOthersAtOnce() {
    for (int opening = 0; opening < 3; opening++) {
      try (Store store = Store.open(folder)) {
        assertThat(mayHave(store, 0, COUNT + opening / 2)).isEqualTo(COUNT + opening / 2);
        assertThat(mayHave(store, -1002, -2)).isLessThan(20);
        Child.step(store, COUNT - 1L + opening);
      }
    }
  }

  @Test
  void aWriterThatDoesNotSaveThemVoidsThem() {
    try (Database database = new Database(folder, Digest.SHA256, OpenMode.WRITE);
        Database.Update update = database.update()) {
      byte[] record = database.get(ColumnFamily.REDUCTIONS, key(1).toBytes());
      update.put(ColumnFamily.REDUCTIONS, key(-2).toBytes(), record);
      update.commit();
    }
    try (Store store = Store.open(folder)) {
      assertThat(store.reductions().get(OPERATOR, key(-2))).isEqualTo(Samples.reduction(1L));
    }
  }

  @Test
  void aDamagedFileHidesNothing() throws IOException {
    Path file = folder.resolve("db").resolve(DatabaseFiles.KEY_FILTER);
    Files.write(file, new byte[(int) Files.size(file)]);
    try (Store store = Store.open(folder)) {
      assertThat(mayHave(store, 0, COUNT)).isEqualTo(COUNT);
    }
  }

  @Test
  void aCollectionHidesNothingThatItKeeps() {
    try (Store store = Store.open(folder)) {
      store.upkeep().collect();
      assertThat(mayHave(store, 0, COUNT)).isEqualTo(COUNT);
    }
    try (Store store = Store.open(folder)) {
      assertThat(mayHave(store, 0, COUNT)).isEqualTo(COUNT);
    }
  }

  private static long mayHave(Store store, long first, long end) {
    return LongStream.range(first, end)
        .filter(number -> store.storage.mayHaveReduction(OPERATOR, key(number)))
        .count();
  }
}
