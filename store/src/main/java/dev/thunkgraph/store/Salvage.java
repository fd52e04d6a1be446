package dev.thunkgraph.store;

import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.rocksdb.DBOptions;
import org.rocksdb.Options;
import org.rocksdb.RocksDBException;
import org.rocksdb.SstFileMetaData;
import org.rocksdb.SstFileReader;
import org.rocksdb.SstFileReaderIterator;

/**
 * Copies what can be read of a damaged database into a new one. RocksDB can neither merge a damaged
 * table file nor be told to forget it.
 *
 * <p>The copy is made in the folder {@code salvage}, and takes the old one's place by two renames.
 * The next writer completes those after a kill.
 */
final class Salvage {
  private static final String FOLDER = "salvage";

  /** Enough of a key to tell one chunk from the next. */
  private static final int PROBE_BYTES = 40;

  private final Connection old;
  private final Database fresh;

  private Salvage(Connection old, Database fresh) {
    this.old = old;
    this.fresh = fresh;
  }

  /** All of {@code old} must be in table files, and stay as it is meanwhile. */
  static void copy(Connection old, Path store) throws RocksDBException {
    settle(store);
    try (Database fresh = new Database(Files.createDirectory(store.resolve(FOLDER)), false)) {
      Salvage salvage = new Salvage(old, fresh);
      for (Family family : Family.values()) {
        List<SstFileMetaData> files = old.files(family);
        for (int at = files.size() - 1; at >= 0; at--) {
          Path file = Path.of(files.get(at).path(), files.get(at).fileName());
          if (family == Family.BULK) {
            salvage.link(file);
          } else {
            salvage.copyFile(family, file);
          }
        }
      }
    } catch (IOException e) {
      settle(store);
      throw StoreException.cannot("repair the store at " + store, e);
    } catch (RocksDBException | RuntimeException e) {
      settle(store);
      throw e;
    }
  }

  /** From here on the copy counts, though it takes {@link #settle} to put it in place. */
  static void swap(Path store) {
    try {
      Files.move(store.resolve("db"), store.resolve(FOLDER).resolve("old"));
    } catch (IOException e) {
      throw StoreException.cannot("repair the store at " + store, e);
    }
  }

  static boolean isUnsettled(Path store) {
    return Files.exists(store.resolve(FOLDER));
  }

  /** Puts a finished copy in place, and deletes whatever else is left of a salvage. */
  static void settle(Path store) {
    Path folder = store.resolve(FOLDER);
    if (!isUnsettled(store)) {
      return;
    }
    try {
      if (!Files.exists(store.resolve("db"))) {
        Files.move(folder.resolve("db"), store.resolve("db"));
      }
      Removal.delete(folder);
    } catch (IOException e) {
      throw StoreException.cannot("clear " + folder, e);
    }
  }

  private void link(Path file) throws IOException {
    if (!Files.exists(file)) {
      return;
    }
    try {
      fresh.ingest(Family.BULK, Files.createLink(fresh.newIncomingFile(), file));
    } catch (StoreException e) {
      if (!Database.isDamage(e)) {
        throw e;
      }
    }
  }

  private void copyFile(Family family, Path file) throws RocksDBException {
    try (DBOptions database = new DBOptions();
        Options options = new Options(database, Tuning.of(family));
        SstFileReader reader = new SstFileReader(options);
        SortedFile copy = new SortedFile(fresh, family)) {
      reader.open(file.toString());
      boolean isEmpty = true;
      for (byte[] from = {}; from != null; ) {
        byte[] last = from;
        try (SstFileReaderIterator records = reader.newIterator(Tuning.READ_ONCE)) {
          for (records.seek(from); records.isValid(); records.next()) {
            last = records.key();
            byte[] value = latest(family, last, records.value());
            if (value != null) {
              copy.put(last, value, 0, value.length);
              isEmpty = false;
            }
          }
        }
        from = nextReadable(reader, last);
      }
      if (!isEmpty) {
        copy.finish();
        copy.ingest();
      }
    } catch (RocksDBException e) {
      if (!Database.isDamage(e)) {
        throw e;
      }
    }
  }

  /** Null if a newer file removes the record. Where damage hides that, this file's word stands. */
  private byte @Nullable [] latest(Family family, byte[] key, byte[] inFile)
      throws RocksDBException {
    byte[] record;
    try {
      record = old.rocks.get(old.handle(family), Tuning.READ, key);
    } catch (RocksDBException e) {
      if (!Database.isDamage(e)) {
        throw e;
      }
      record = inFile;
    }
    return record == null ? null : Checksum.strip(key, record, record.length);
  }

  /**
   * The first key past the damage that follows {@code last}; null if there is none. It seeks in
   * doubling steps, and walks back from where it lands.
   */
  private static byte @Nullable [] nextReadable(SstFileReader reader, byte[] last) {
    BigInteger start = new BigInteger(1, Arrays.copyOf(last, PROBE_BYTES));
    for (int bit = 0; bit <= 8 * PROBE_BYTES; bit++) {
      BigInteger probe = start.add(BigInteger.ONE.shiftLeft(bit));
      boolean isPastEnd = probe.bitLength() > 8 * PROBE_BYTES;
      try (SstFileReaderIterator records = reader.newIterator(Tuning.READ)) {
        if (isPastEnd) {
          records.seekToLast();
        } else {
          // The bit above makes the array as long as a probe, and one byte more.
          byte[] bytes = probe.setBit(8 * PROBE_BYTES).toByteArray();
          records.seek(Arrays.copyOfRange(bytes, 1, bytes.length));
        }
        byte[] found = null;
        for (;
            records.isValid() && Arrays.compareUnsigned(records.key(), last) > 0;
            records.prev()) {
          found = records.key();
        }
        if (found != null || isPastEnd) {
          return found;
        }
      }
    }
    return null;
  }
}
