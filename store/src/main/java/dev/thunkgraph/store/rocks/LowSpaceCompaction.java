package dev.thunkgraph.store.rocks;

import dev.thunkgraph.store.records.ColumnFamily;
import dev.thunkgraph.store.records.RecordKey;
import dev.thunkgraph.store.rocks.formats.DatabaseFiles;
import dev.thunkgraph.store.rocks.formats.TableFileReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.rocksdb.SstFileMetaData;

/**
 * Frees space on a disk that is too full for an ordinary compaction, which needs a copy of all live
 * records. It takes one table at a time, rewrites its few live records, and deletes it. Nothing
 * else may write or merge meanwhile.
 */
public final class LowSpaceCompaction {
  /** Freeing less is no reason to go on: the records of a tiny table only make another. */
  public static final int LEAST_GAIN = 64 << 10;

  /** What RocksDB needs in order to open again. */
  private static final int ROOM_TO_OPEN = 128 << 10;

  private final Path store;
  private final Database database;
  private long bytes;

  public LowSpaceCompaction(Path store, Database database) {
    this.store = store;
    this.database = database;
  }

  public void run() {
    try {
      for (ColumnFamily family : List.of(ColumnFamily.RECORDS, ColumnFamily.REDUCTIONS)) {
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

  private boolean evacuate(ColumnFamily family, SstFileMetaData file, boolean isOldest)
      throws IOException {
    TableFileReader table = new TableFileReader(Path.of(file.path(), file.fileName()));
    bytes = 0;
    boolean isWhole =
        readCurrent(
            family, table, isOldest, (key, value) -> bytes += RecordKey.storedSize(key, value));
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
      ColumnFamily family, TableFileReader table, boolean isOldest, TableFileReader.Visitor visitor)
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
