package dev.thunkgraph.store.rocks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.store.Samples;
import dev.thunkgraph.store.records.ColumnFamily;
import dev.thunkgraph.store.records.RecordKey;
import dev.thunkgraph.store.storage.RecordScan;
import dev.thunkgraph.store.threads.BackgroundTasks;
import java.nio.file.Path;
import java.util.Random;
import java.util.SortedMap;
import java.util.TreeMap;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** RocksDB is the judge of the files that are written for it. */
class TableFileWriterTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(ints = {1, 17, 5000})
  void rocksDbFindsScansAndMergesEveryRecord(int count) {
    Random random = new Random(count);
    SortedMap<RecordKey, byte[]> records = new TreeMap<>();
    for (int number = 0; number < count; number++) {
      int length = number % 1000 == 16 ? 600_000 : random.nextInt(200);
      records.put(
          new RecordKey(Samples.bytes(1 + random.nextInt(150), number)), Samples.bytes(length));
    }
    try (Database database = new Database(folder, Digest.SHA256, OpenMode.WRITE);
        BackgroundTasks background = new BackgroundTasks()) {
      try (TableFileWriter file = new TableFileWriter(database, ColumnFamily.RECORDS)) {
        records.forEach((key, value) -> file.put(key.bytes, value, 0, value.length));
        file.finish();
        file.ingest();
      }
      assertHas(database, records);
      RecordKey removed = records.lastKey();
      try (TableFileWriter file = new TableFileWriter(database, ColumnFamily.RECORDS)) {
        file.remove(removed.bytes);
        file.finish();
        file.ingest();
      }
      records.remove(removed);
      assertThat(database.get(ColumnFamily.RECORDS, removed.bytes)).isNull();
      new Compactor(database, background).mergeAll(true);
      assertHas(database, records);
    }
  }

  private static void assertHas(Database database, SortedMap<RecordKey, byte[]> records) {
    database.write(
        open -> {
          open.rocks.verifyChecksum();
          return true;
        });
    byte[] from = {};
    for (RecordKey key : records.keySet()) {
      assertThat(database.get(ColumnFamily.RECORDS, key.bytes)).isEqualTo(records.get(key));
      RecordScan.Page next =
          database.page(ColumnFamily.RECORDS, from, RecordScan.after(key.bytes), 2);
      assertThat(next.entries()).map(entry -> new RecordKey(entry.key())).containsExactly(key);
      from = RecordScan.after(key.bytes);
    }
  }
}
