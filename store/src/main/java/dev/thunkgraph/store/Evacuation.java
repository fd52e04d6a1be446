package dev.thunkgraph.store;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.rocksdb.SstFileMetaData;

/**
 * Frees space where the disk has no room for a merge, which needs a copy of all that stays. It
 * takes one table at a time, writes the few records of it that still count anew, and deletes it.
 * Nothing else may write or merge meanwhile.
 */
final class Evacuation {
  /** Freeing less is no reason to go on: the records of a tiny table only make another. */
  static final int LEAST_GAIN = 64 << 10;

  /** What RocksDB needs in order to open again. */
  private static final int ROOM_TO_OPEN = 128 << 10;

  private final Path store;
  private final Database database;
  private long bytes;

  Evacuation(Path store, Database database) {
    this.store = store;
    this.database = database;
  }

  void run() {
    try {
      for (Family family : List.of(Family.RECORDS, Family.REDUCTIONS)) {
        List<SstFileMetaData> files = database.call("read", open -> open.files(family));
        boolean isOldest = true;
        for (int at = files.size() - 1; at >= 0; at--) {
          isOldest &= evacuate(family, files.get(at), isOldest);
        }
      }
    } catch (IOException e) {
      throw database.failure("write to", e);
    }
  }

  private boolean evacuate(Family family, SstFileMetaData file, boolean isOldest)
      throws IOException {
    TableFile table = new TableFile(Path.of(file.path(), file.fileName()));
    bytes = 0;
    boolean isWhole =
        readCurrent(family, table, isOldest, (key, value) -> bytes += Key.storedSize(key, value));
    // The copy goes through the log, so it takes its room twice.
    if (!isWhole
        || bytes > file.size() / 2
        || 2 * bytes + ROOM_TO_OPEN > store.toFile().getUsableSpace()) {
      return false;
    }
    try (Database.Update update = database.update()) {
      isWhole =
          readCurrent(family, table, isOldest, (key, value) -> update.add(family, key, value));
      update.commit();
    }
    if (isWhole) {
      database.dropTable(family, DatabaseFiles.numberOf(table.path));
    }
    return isWhole;
  }

  /** Gives what no newer table replaces, and returns whether that is sure to be all. */
  private boolean readCurrent(
      Family family, TableFile table, boolean isOldest, TableFile.Visitor visitor)
      throws IOException {
    return table.read(
            (key, value) -> {
              if ((value != null || !isOldest) && Arrays.equals(value, database.get(family, key))) {
                visitor.visit(key, value);
              }
            })
        && !database.hasMetDamage();
  }
}
