package dev.thunkgraph.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thunkgraph.hashing.Digest;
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
    try (Database database = new Database(folder, Digest.SHA256, Access.WRITE)) {
      for (int number = 0; number < 6; number++) {
        try (Database.Update update = database.update()) {
          update.put(Family.RECORDS, Key.run(number), value);
          update.commit();
        }
        try (Database.Update update = database.update()) {
          update.put(Family.RECORDS, Key.LAST_RUN, new byte[] {(byte) number});
          update.commit();
        }
      }
      database.write(Connection::flushTables);
      assertThat(database.get(Family.RECORDS, Key.LAST_RUN)).containsExactly(5);
    }
  }

  @Test
  void aTableThatCannotBeWrittenIsReportedWithTheReason(@TempDir Path store) throws IOException {
    try (Database database = new Database(store, Digest.SHA256, Access.WRITE);
        Database.Update update = database.update()) {
      update.put(Family.RECORDS, Key.CLOCK, new byte[16]);
      update.commit();
      for (int number = 1; number < 100; number++) {
        Files.createDirectory(store.resolve(String.format(Locale.ROOT, "db/%06d.sst", number)));
      }

      assertThatThrownBy(() -> database.write(Connection::flushTables))
          .hasMessageContainingAll("a table file cannot be written", "Is a directory");
    }
  }
}
