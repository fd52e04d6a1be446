package dev.thunkgraph.store.rocks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.store.Samples;
import dev.thunkgraph.store.records.ColumnFamily;
import dev.thunkgraph.store.records.RecordKey;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DatabaseTest {
  @TempDir Path folder;

  @Test
  void writesThatOutrunTheFlushesWaitAndDoNotFail() {
    byte[] value = Samples.bytes(17 << 20);
    try (Database database = new Database(folder, Digest.SHA256, OpenMode.WRITE)) {
      for (int number = 0; number < 6; number++) {
        try (Database.Update update = database.update()) {
          update.put(ColumnFamily.RECORDS, RecordKey.run(number), value);
          update.commit();
        }
        try (Database.Update update = database.update()) {
          update.put(ColumnFamily.RECORDS, RecordKey.LAST_RUN, new byte[] {(byte) number});
          update.commit();
        }
      }
      database.write(RocksConnection::flushTables);
      assertThat(database.get(ColumnFamily.RECORDS, RecordKey.LAST_RUN)).containsExactly(5);
    }
  }

  @Test
  void aTableThatCannotBeWrittenIsReportedWithTheReason(@TempDir Path store) throws IOException {
    try (Database database = new Database(store, Digest.SHA256, OpenMode.WRITE);
        Database.Update update = database.update()) {
      update.put(ColumnFamily.RECORDS, RecordKey.CLOCK, new byte[16]);
      update.commit();
      for (int number = 1; number < 100; number++) {
        Files.createDirectory(store.resolve(String.format(Locale.ROOT, "db/%06d.sst", number)));
      }

      assertThatThrownBy(() -> database.write(RocksConnection::flushTables))
          .hasMessageContainingAll("a table file cannot be written", "Is a directory");
    }
  }
}
