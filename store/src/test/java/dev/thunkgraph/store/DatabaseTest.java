package dev.thunkgraph.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.hashing.Digest;
import java.nio.file.Path;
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
}
