package dev.thunkgraph.store.disk;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.store.Item;
import dev.thunkgraph.store.StoreException;
import dev.thunkgraph.store.records.Checksum;
import dev.thunkgraph.store.records.ColumnFamily;
import dev.thunkgraph.store.records.RecordKey;
import dev.thunkgraph.store.rocks.Database;
import dev.thunkgraph.store.storage.RecordScan;
import dev.thunkgraph.store.storage.Storage;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A Bloom filter over the keys of a store's reductions and objects, so that most misses need no
 * look-up in RocksDB. It always has the keys that this process added. It has the earlier ones too
 * if the store is new, or the last writer saved its filter, or misses have cost as much as scanning
 * all keys.
 *
 * <p>The saved file counts only while the latest write to the database is the record that has its
 * checksum. So no later write, crash or loss of power can make it hide a key.
 */
final class KnownKeys {

  /** A larger file would cost a short process more than its misses do. */
  private static final long MOST_SAVED = Math.min(Runtime.getRuntime().maxMemory() / 16, 32 << 20);

  private static final int FEWEST_MISSES = 4096;

  /** A miss in RocksDB is taken to be worth reading so much of it in order. */
  private static final int BYTES_FOR_A_MISS = 4096;

  private final Storage storage;
  private final Database database;
  private final AtomicLong misses = new AtomicLong();
  private final AtomicBoolean isScanning = new AtomicBoolean();
  private volatile KeyFilter filter = new KeyFilter();
  private volatile boolean hasEarlier;

  /** The checksum of the saved filter; null once a key has been added. */
  private @Nullable Integer checksum;

  /** The storage's monitor guards {@link #add}. */
  KnownKeys(Storage storage, Database database, boolean isEmpty) {
    this.storage = storage;
    this.database = database;
    hasEarlier = isEmpty;
  }

  /** False only if the key is absent. */
  boolean mayContain(Hash key) {
    return !hasEarlier || filter.mayContain(key);
  }

  /** False only if the key was not given to {@link #add}. */
  boolean mayBeAdded(Hash key) {
    return filter.mayContain(key);
  }

  void add(Hash key) {
    filter.add(key);
    // Threads that look up read this object, so it is not written to for nothing.
    if (checksum != null) {
      checksum = null;
    }
  }

  /** The storage's monitor guards it. */
  byte @Nullable [] copy(long mostBytes) {
    return hasEarlier && filter.bytes() <= Math.min(mostBytes, MOST_SAVED)
        ? filter.toBytes()
        : null;
  }

  boolean hasGrown() {
    return filter.hasGrown();
  }

  void countMiss() {
    long count = hasEarlier ? 1 : misses.incrementAndGet();
    if (count % FEWEST_MISSES == 0
        && count * BYTES_FOR_A_MISS >= database.bytes(ColumnFamily.REDUCTIONS)
        && !isScanning.getAndSet(true)) {
      // If that fails, look-ups go on asking RocksDB.
      Future<?> unused = storage.background().run(this::scan);
    }
  }

  private void scan() {
    RecordScan.all(storage, ColumnFamily.REDUCTIONS, (key, value) -> addEarlier(Hash.read(key, 0)));
    for (Item.Kind kind : RecordKey.OBJECT_KINDS) {
      RecordScan.kind(
          storage, RecordKey.prefix(kind), (key, head) -> addEarlier(RecordKey.hashIn(key)));
    }
    hasEarlier = true;
  }

  private void addEarlier(Hash key) {
    synchronized (storage) {
      add(key);
    }
  }

  /** The size of the file that {@link #save} would leave. Few keys are soon read again. */
  long savedBytes() {
    return hasEarlier && filter.hasGrown() && filter.bytes() <= MOST_SAVED ? filter.bytes() : 0;
  }

  /** Takes what the last writer saved, if that still counts. Nothing may have been written yet. */
  void load(Path file) {
    byte[] stamp = database.get(ColumnFamily.RECORDS, RecordKey.FILTER);
    if (stamp == null || file.toFile().length() > MOST_SAVED) {
      return;
    }
    try (InputStream in = new FileInputStream(file.toFile())) {
      byte[] bytes = in.readAllBytes();
      int found = Checksum.of(RecordKey.FILTER, bytes, bytes.length);
      if (bytes.length > 0 && Arrays.equals(stamp, stamp(database.latestWrite(), found))) {
        filter = KeyFilter.fromBytes(bytes);
        checksum = found;
        hasEarlier = true;
      }
    } catch (IOException e) {
      // The keys can be read from the database.
    }
  }

  /** For the end of a writer, when all else has been written. */
  void save(Path file) {
    try {
      if (savedBytes() == 0) {
        Files.deleteIfExists(file);
        return;
      }
      int sum = checksum != null ? checksum : write(file);
      if (!Arrays.equals(
          database.get(ColumnFamily.RECORDS, RecordKey.FILTER),
          stamp(database.latestWrite(), sum))) {
        try (Database.Update update = database.update()) {
          update.put(
              ColumnFamily.RECORDS, RecordKey.FILTER, stamp(database.latestWrite() + 1, sum));
          update.commit();
        }
      }
    } catch (IOException | StoreException | OutOfMemoryError e) {
      boolean unused = file.toFile().delete();
    }
  }

  /** In place: ext4 sends a file that was emptied to the disk at once. */
  private int write(Path file) throws IOException {
    byte[] bytes = filter.toBytes();
    try (RandomAccessFile out = new RandomAccessFile(file.toFile(), "rw")) {
      out.write(bytes);
      out.setLength(bytes.length);
    }
    return Checksum.of(RecordKey.FILTER, bytes, bytes.length);
  }

  private static byte[] stamp(long write, int checksum) {
    return ByteBuffer.allocate(12).putLong(write).putInt(checksum).array();
  }
}
