package dev.thunkgraph.store.snapshot;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.store.files.Stat;
import dev.thunkgraph.store.records.RecordKey;
import dev.thunkgraph.store.storage.SideTable;
import dev.thunkgraph.store.storage.Storage;
import java.nio.file.Path;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The hash of each file as it was last read, good for as long as its stat data is the same. */
public final class StatCache {
  private static final long SECOND = 1_000_000_000;

  private static final String TABLE = "stat";
  private static final byte[] KEY_START = RecordKey.row(TABLE.getBytes(UTF_8), new byte[0]);

  private final SideTable table;

  public StatCache(Storage storage) {
    table = new SideTable(storage, TABLE);
  }

  public @Nullable Blob get(Path file, Stat stat) {
    byte[] row = table.get(key(file));
    byte[] stamp = stat.stamp();
    boolean same =
        row != null
            && row.length == stamp.length + Hash.SIZE
            && Arrays.equals(row, 0, stamp.length, stamp, 0, stamp.length);
    return row != null && same ? new Blob(Hash.read(row, stamp.length), stat.size()) : null;
  }

  /** Remembers what was read from {@code readAt} on, if a later change is sure to show. */
  public void put(Path file, Stat stat, Blob blob, long readAt) {
    if (isSettled(stat, readAt) && blob.size() == stat.size()) {
      byte[] stamp = stat.stamp();
      byte[] row = Arrays.copyOf(stamp, stamp.length + Hash.SIZE);
      blob.hash().write(row, stamp.length);
      table.put(key(file), row);
    }
  }

  /**
   * A file that was written within a tick of the file system's clock can change again with no new
   * time. A tick is a few milliseconds, or up to two seconds where times have no fraction. And a
   * write sets the time when it begins, so a large file is given longer.
   */
  public static boolean isSettled(Stat stat, long readAt) {
    long tick = stat.ctime() % SECOND == 0 ? 3 * SECOND : SECOND / 10;
    return Math.max(stat.mtime(), stat.ctime()) < readAt - tick - 10 * stat.size();
  }

  /** The blob that a record of a row speaks of; null if it is of another table. */
  public static @Nullable Hash blobIn(byte[] key, byte[] record) {
    return Arrays.mismatch(key, KEY_START) == KEY_START.length && record.length > Hash.SIZE
        ? Hash.read(record, record.length - Hash.SIZE)
        : null;
  }

  static byte[] key(Path file) {
    return file.toAbsolutePath().toString().getBytes(UTF_8);
  }
}
