package dev.thunkgraph.store.snapshot;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.files.FileStat;
import dev.thunkgraph.hashing.files.StatCache;
import dev.thunkgraph.store.records.RecordKey;
import dev.thunkgraph.store.storage.SideTable;
import java.nio.file.Path;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the entries of a {@link StatCache} in a side table of a store. A row is a stamp and a hash,
 * and counts only for the same stamp. The stamp of a folder sums up the stat data of its files.
 */
public final class StatTable implements StatCache.Entries {
  /** The name of the table that gives the blob of each file of a snapshot. */
  public static final String FILES = "stat";

  private static final byte[] FILES_PREFIX = RecordKey.row(FILES.getBytes(UTF_8), new byte[0]);

  private final SideTable table;

  public StatTable(SideTable table) {
    this.table = table;
  }

  /** The blob that a record of the table {@link #FILES} names; null for any other record. */
  public static @Nullable Hash blobIn(byte[] key, byte[] record) {
    return Arrays.mismatch(key, FILES_PREFIX) == FILES_PREFIX.length && record.length > Hash.SIZE
        ? Hash.read(record, record.length - Hash.SIZE)
        : null;
  }

  static byte[] key(Path file) {
    return file.toAbsolutePath().toString().getBytes(UTF_8);
  }

  @Override
  public @Nullable Hash get(Path file, FileStat stat) {
    return get(key(file), stat.stamp());
  }

  /** Null unless the row under the key has this stamp. */
  public @Nullable Hash get(byte[] key, byte[] stamp) {
    byte[] row = table.get(key);
    return row != null
            && row.length == stamp.length + Hash.SIZE
            && Arrays.equals(row, 0, stamp.length, stamp, 0, stamp.length)
        ? Hash.read(row, stamp.length)
        : null;
  }

  @Override
  public void put(Path file, FileStat stat, Hash hash) {
    put(key(file), stat.stamp(), hash);
  }

  public void put(byte[] key, byte[] stamp, Hash hash) {
    byte[] row = Arrays.copyOf(stamp, stamp.length + Hash.SIZE);
    hash.write(row, stamp.length);
    table.put(key, row);
  }
}
