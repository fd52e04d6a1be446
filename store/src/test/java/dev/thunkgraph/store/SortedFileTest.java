package dev.thunkgraph.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.hashing.Digest;
import java.nio.file.Path;
import java.util.Random;
import java.util.SortedMap;
import java.util.TreeMap;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** RocksDB is the judge of the files that are written for it. */
class SortedFileTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(ints = {1, 17, 5000})
  void rocksDbFindsScansAndMergesEveryRecord(int count) {
    Random random = new Random(count);
    SortedMap<Key, byte[]> records = new TreeMap<>();
    for (int number = 0; number < count; number++) {
      int length = number % 1000 == 16 ? 600_000 : random.nextInt(200);
      records.put(new Key(Samples.bytes(1 + random.nextInt(150), number)), Samples.bytes(length));
    }
    try (Database database = new Database(folder, Digest.SHA256, Access.WRITE);
        Background background = new Background()) {
      try (SortedFile file = new SortedFile(database, Family.RECORDS)) {
        records.forEach((key, value) -> file.put(key.bytes, value, 0, value.length));
        file.finish();
        file.ingest();
      }
      assertHas(database, records);
      Key removed = records.lastKey();
      try (SortedFile file = new SortedFile(database, Family.RECORDS)) {
        file.remove(removed.bytes);
        file.finish();
        file.ingest();
      }
      records.remove(removed);
      assertThat(database.get(Family.RECORDS, removed.bytes)).isNull();
      new Compactor(database, background).mergeAll();
      assertHas(database, records);
    }
  }

  private static void assertHas(Database database, SortedMap<Key, byte[]> records) {
    database.write(
        open -> {
          open.rocks.verifyChecksum();
          return true;
        });
    byte[] from = {};
    for (Key key : records.keySet()) {
      assertThat(database.get(Family.RECORDS, key.bytes)).isEqualTo(records.get(key));
      Scan.Page next = database.page(Family.RECORDS, from, Scan.after(key.bytes), 2);
      assertThat(next.entries()).map(entry -> new Key(entry.key())).containsExactly(key);
      from = Scan.after(key.bytes);
    }
  }
}
