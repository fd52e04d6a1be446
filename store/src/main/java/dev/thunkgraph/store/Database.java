package dev.thunkgraph.store;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.StampedLock;
import org.jspecify.annotations.Nullable;
import org.rocksdb.IngestExternalFileOptions;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.SstFileMetaData;
import org.rocksdb.Status;
import org.rocksdb.WriteBatch;

/**
 * RocksDB made safe to share: no call reaches it once it is closed, damage reads as absence, and
 * failures become messages. After a failed write RocksDB refuses all others, so it is opened anew
 * before the next.
 */
final class Database implements AutoCloseable {
  private static final int PAGE_BYTES = 2 << 20;
  private static final int USUAL_RECORD = 1024;

  private final Path folder;
  private final boolean readOnly;

  /** A reentrant lock allocates once it is taken, and on a full heap would stay taken for ever. */
  private final ReadWriteLock guard = new StampedLock().asReadWriteLock();

  private final AtomicLong incomingFiles = new AtomicLong();
  private final AtomicLong loggedBytes = new AtomicLong();
  private final AtomicBoolean logUnsynced = new AtomicBoolean();

  /** Null once closed. */
  private volatile @Nullable Connection connection;

  private volatile boolean failed;
  private boolean closed;

  Database(Path folder, boolean readOnly) {
    this.folder = folder;
    this.readOnly = readOnly;
    try {
      if (readOnly) {
        connection = Connection.forReading(folder.resolve("db"));
      } else {
        clearIncoming();
        Salvage.settle(folder);
        connection = Connection.forWriting(folder.resolve("db"));
      }
    } catch (RocksDBException e) {
      throw failure("open", e);
    }
  }

  /** The value under a key; null if it is absent or damaged. */
  byte @Nullable [] get(Family family, byte[] key) {
    Connection open = enter();
    try {
      byte[] record =
          open.rocks.get(
              open.handle(family), family == Family.BULK ? Tuning.READ_ONCE : Tuning.READ, key);
      return record == null ? null : Checksum.strip(key, record, record.length);
    } catch (RocksDBException e) {
      if (isDamage(e)) {
        return null;
      }
      throw failure("read", e);
    } finally {
      leave();
    }
  }

  /** Reads a record of {@link Family#BULK}; null if it is absent or damaged, or does not fit. */
  @Nullable Chunk getBulk(byte[] key, byte[] buffer) {
    try {
      int length =
          call(
              "read",
              open -> open.rocks.get(open.handle(Family.BULK), Tuning.READ_ONCE, key, buffer));
      return length <= buffer.length && Checksum.holds(key, buffer, length)
          ? new Chunk(buffer, length - Checksum.SIZE)
          : null;
    } catch (StoreException e) {
      if (isDamage(e)) {
        return null;
      }
      throw e;
    }
  }

  /** Whether nothing has ever been written to the store at {@code folder}. */
  static boolean isBlank(Path folder) {
    return !Salvage.isUnsettled(folder)
        && files(folder).stream().noneMatch(file -> holdsRecords(file) && file.length() > 0);
  }

  static List<File> files(Path folder) {
    File[] files = folder.resolve("db").toFile().listFiles();
    return files == null ? List.of() : List.of(files);
  }

  static boolean holdsRecords(File file) {
    return file.getName().endsWith(".sst") || file.getName().endsWith(".log");
  }

  /** RocksDB's number for it, which goes up with each; 0 if there has been none. */
  long latestWrite() {
    return call("read", open -> open.rocks.getLatestSequenceNumber());
  }

  /** The size of a family's files and memory tables. */
  long bytes(Family family) {
    return call(
        "read",
        open ->
            open.rocks.getLongProperty(open.handle(family), "rocksdb.live-sst-files-size")
                + open.rocks.getLongProperty(
                    open.handle(family), "rocksdb.cur-size-all-mem-tables"));
  }

  /** See {@link Storage#page}. */
  Scan.Page page(Family family, byte[] first, byte[] end, int limit) {
    List<Scan.Entry> entries = new ArrayList<>();
    Connection open = enter();
    try (RocksIterator records = open.rocks.newIterator(open.handle(family), Tuning.READ_ONCE)) {
      // An array costs less to make in Java than in RocksDB's native code.
      byte[] buffer = new byte[USUAL_RECORD];
      long bytes = 0;
      for (records.seek(first); records.isValid(); records.next()) {
        int length = records.key(buffer);
        byte[] key = length <= buffer.length ? Arrays.copyOf(buffer, length) : records.key();
        if (Arrays.compareUnsigned(key, end) >= 0) {
          break;
        }
        length = records.value(buffer);
        byte[] record = length <= buffer.length ? buffer : records.value();
        entries.add(new Scan.Entry(key, Checksum.strip(key, record, length)));
        bytes += length;
        if (entries.size() >= limit || bytes >= PAGE_BYTES) {
          return new Scan.Page(entries, false, null);
        }
      }
      records.status();
      return new Scan.Page(entries, true, null);
    } catch (RocksDBException e) {
      if (isDamage(e)) {
        return new Scan.Page(entries, false, String.valueOf(e.getMessage()));
      }
      throw failure("read", e);
    } finally {
      leave();
    }
  }

  /** The first key of each file of large chunks. */
  List<byte[]> bulkChunks() {
    return call(
        "read",
        open -> open.files(Family.BULK).stream().map(SstFileMetaData::smallestKey).toList());
  }

  void sync() {
    write(
        open -> {
          open.rocks.syncWal();
          return true;
        });
  }

  /** How much has gone through RocksDB's log since it was opened. */
  long loggedBytes() {
    return loggedBytes.get();
  }

  Update update() {
    recover();
    return new Update();
  }

  Path newIncomingFile() {
    return folder.resolve("incoming").resolve(Long.toString(incomingFiles.incrementAndGet()));
  }

  /** Moves a finished file in. That is synced, so what was logged before it is synced first. */
  void ingest(Family family, Path file) {
    write(
        open -> {
          if (logUnsynced.getAndSet(false)) {
            open.rocks.syncWal();
          }
          if (family != Family.BULK) {
            open.flushTables(List.of(family));
          }
          try (IngestExternalFileOptions options = new IngestExternalFileOptions()) {
            options.setMoveFiles(true);
            open.rocks.ingestExternalFile(open.handle(family), List.of(file.toString()), options);
          }
          return true;
        });
  }

  /** See {@link Storage#dropBulk}. */
  void dropBulk(byte[] chunk) {
    List<byte[]> range = List.of(Key.sibling(chunk, 0), Key.sibling(chunk, -1));
    write(
        open -> {
          open.rocks.deleteFilesInRanges(open.handle(Family.BULK), range, true);
          return true;
        });
  }

  /** Runs {@code work} while the database cannot close. */
  <T> T call(String verb, Work<T> work) {
    Connection open = enter();
    try {
      return work.apply(open);
    } catch (RocksDBException e) {
      throw failure(verb, e);
    } finally {
      leave();
    }
  }

  StoreException failure(String verb, Exception cause) {
    return StoreException.cannotUse(verb, folder, cause);
  }

  StoreException readOnly() {
    return new StoreException("the store at " + folder + " is open for reading only");
  }

  @Override
  public synchronized void close() {
    closed = true;
    replaceConnection();
  }

  /** Puts a new database in the place of this one, with all that can still be read. */
  synchronized void salvage() {
    write(Connection::flushTables);
    guard.writeLock().lock();
    try {
      Connection old = Objects.requireNonNull(connection);
      Salvage.copy(old, folder);
      connection = null;
      old.close();
      try {
        Salvage.swap(folder);
      } finally {
        failed = true;
        Salvage.settle(folder);
        reconnect();
      }
    } catch (RocksDBException e) {
      throw failure("repair", e);
    } finally {
      guard.writeLock().unlock();
    }
  }

  /** As {@link #call}, for work that writes. */
  void write(Work<?> work) {
    recover();
    change(work);
  }

  private void change(Work<?> work) {
    if (readOnly) {
      throw readOnly();
    }
    try {
      Object unused = call("write to", work);
    } catch (StoreException e) {
      failed = true;
      throw e;
    }
  }

  private void recover() {
    if (failed) {
      synchronized (this) {
        if (failed && !closed) {
          replaceConnection();
        }
      }
    }
  }

  private void replaceConnection() {
    Connection old = connection;
    if (old != null) {
      // A merge, or a wait for a flush, holds the guard until it is told to stop.
      old.stop();
    }
    guard.writeLock().lock();
    try {
      connection = null;
      if (old != null) {
        old.close();
      }
      if (!closed) {
        reconnect();
      }
    } catch (RocksDBException e) {
      throw failure("write to", e);
    } finally {
      guard.writeLock().unlock();
    }
  }

  private void reconnect() throws RocksDBException {
    try {
      connection = Connection.forWriting(folder.resolve("db"));
      failed = false;
    } catch (RocksDBException e) {
      // Opening for writing takes room on the disk. Until there is some, reads go on.
      connection = Connection.forReading(folder.resolve("db"));
      throw e;
    }
  }

  private Connection enter() {
    guard.readLock().lock();
    Connection open = connection;
    if (open == null) {
      leave();
      throw StoreException.closed();
    }
    return open;
  }

  private void leave() {
    guard.readLock().unlock();
  }

  private void clearIncoming() {
    Path incoming = folder.resolve("incoming");
    try {
      String[] leftovers = incoming.toFile().list();
      if (leftovers == null) {
        Files.createDirectory(incoming);
        return;
      }
      for (String name : leftovers) {
        Files.delete(incoming.resolve(name));
      }
    } catch (IOException e) {
      throw StoreException.cannot("clear " + incoming, e);
    }
  }

  static boolean isDamage(StoreException e) {
    return e.getCause() instanceof RocksDBException cause && isDamage(cause);
  }

  static boolean isDamage(RocksDBException e) {
    Status status = e.getStatus();
    return (status != null && status.getCode() == Status.Code.Corruption)
        || String.valueOf(e.getMessage()).contains("No such file");
  }

  /** A use of RocksDB. */
  interface Work<T> {
    T apply(Connection open) throws RocksDBException;
  }

  /** Records that go through RocksDB's log, all or none. */
  final class Update implements AutoCloseable {
    private final WriteBatch batch = new WriteBatch();
    private long bytes;

    /** Writes a record, or removes it if {@code value} is null. */
    void put(Family family, byte[] key, byte @Nullable [] value) {
      Connection open = enter();
      try {
        if (value == null) {
          batch.delete(open.handle(family), key);
        } else {
          batch.put(open.handle(family), key, Checksum.append(key, value));
        }
      } catch (RocksDBException e) {
        throw failure("write to", e);
      } finally {
        leave();
      }
      bytes += key.length + (value == null ? 0 : value.length);
    }

    void commit() {
      if (bytes > 0) {
        change(open -> open.write(batch));
        loggedBytes.addAndGet(bytes);
        logUnsynced.set(true);
        batch.clear();
        bytes = 0;
      }
    }

    @Override
    public void close() {
      batch.close();
    }
  }
}
