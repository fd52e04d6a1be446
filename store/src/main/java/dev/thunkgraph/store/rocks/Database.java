package dev.thunkgraph.store.rocks;

import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.store.StoreException;
import dev.thunkgraph.store.errors.StoreErrors;
import dev.thunkgraph.store.files.FolderListing;
import dev.thunkgraph.store.records.Checksum;
import dev.thunkgraph.store.records.Chunk;
import dev.thunkgraph.store.records.ColumnFamily;
import dev.thunkgraph.store.records.RecordKey;
import dev.thunkgraph.store.rocks.formats.DatabaseLedger;
import dev.thunkgraph.store.rocks.formats.LogCopies;
import dev.thunkgraph.store.rocks.formats.Manifest;
import dev.thunkgraph.store.storage.LossLog;
import dev.thunkgraph.store.storage.RecordScan;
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
 * A thread-safe wrapper of RocksDB. No call reaches RocksDB once it is closed. A damaged record
 * reads as absent and is noted as a loss. Failures become messages for the user. After a failed
 * write RocksDB may refuse all others, or log them after a gap, so it is reopened before the next
 * write.
 */
public final class Database implements AutoCloseable {
  private static final int PAGE_BYTES = 2 << 20;
  private static final int USUAL_RECORD = 1024;

  private final Path folder;
  private final boolean readOnly;
  private final DatabaseOpener opener;
  public final LossLog losses;

  /** A reentrant lock allocates once it is taken, and on a full heap would stay taken for ever. */
  private final ReadWriteLock guard = new StampedLock().asReadWriteLock();

  private final AtomicLong incomingFiles = new AtomicLong();
  private final AtomicLong loggedBytes = new AtomicLong();
  private final AtomicBoolean logUnsynced = new AtomicBoolean();

  /** Null once closed. */
  private volatile @Nullable RocksConnection connection;

  /** Null for a reader. */
  private volatile @Nullable DatabaseLedger ledger;

  /** RocksDB's first complaint of a damaged table, since the database was opened or salvaged. */
  private volatile @Nullable String damage;

  private volatile boolean failed;
  private boolean closed;

  public Database(Path folder, Digest digest, OpenMode access) {
    NativeLibrary.load();
    this.folder = folder;
    readOnly = access == OpenMode.READ;
    losses = new LossLog(folder);
    opener = new DatabaseOpener(folder, digest, losses);
    try {
      if (readOnly) {
        connection = opener.forReading();
      } else {
        clearIncoming();
        writeThrough(opener.forWriting(access == OpenMode.REPAIR));
      }
    } catch (IOException | RocksDBException e) {
      throw failure("open", e);
    }
  }

  /** The value under a key; null if it is absent or damaged. */
  public byte @Nullable [] get(ColumnFamily family, byte[] key) {
    RocksDBException failure;
    RocksConnection open = enter();
    try {
      byte[] record =
          open.rocks.get(
              open.handle(family),
              family == ColumnFamily.BULK ? RocksOptions.READ_ONCE : RocksOptions.READ,
              key);
      return record == null ? null : Checksum.strip(key, record, record.length);
    } catch (RocksDBException e) {
      failure = e;
    } finally {
      leave();
    }
    return canRetryAfter(failure, open) ? get(family, key) : null;
  }

  /**
   * Reads a record of {@link ColumnFamily#BULK}; null if it is absent or damaged, or does not fit.
   */
  public @Nullable Chunk getBulk(byte[] key, byte[] buffer) {
    try {
      int length =
          call(
              "read",
              open ->
                  open.rocks.get(
                      open.handle(ColumnFamily.BULK), RocksOptions.READ_ONCE, key, buffer));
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

  public boolean hasMetDamage() {
    return damage != null;
  }

  /** See {@link dev.thunkgraph.store.storage.Storage#isCurrent}. */
  public boolean isCurrent() {
    if (!readOnly) {
      return true;
    }
    DatabaseLedger.State now = DatabaseLedger.read(folder.resolve("db"));
    return now != null && now.isOfThisBoot() && now.sequence() <= latestWrite();
  }

  /** For a writer that has just opened; see {@link DatabaseLedger#followsRestart}. */
  public boolean followsRestart() {
    return ledger().followsRestart;
  }

  public static List<File> files(Path folder) {
    return FolderListing.files(folder.resolve("db"));
  }

  public static long size(Path folder) {
    long size = 0;
    for (File file : files(folder)) {
      size += file.length();
    }
    return size;
  }

  /** The size of all table files, which costs no look at the disk. */
  public long tableBytes() {
    return call("read", RocksConnection::tableBytes);
  }

  public static boolean holdsRecords(File file) {
    String name = file.getName();
    return name.endsWith(".sst") || name.endsWith(".log") || name.endsWith(LogCopies.SUFFIX);
  }

  /** RocksDB's number for it, which goes up with each; 0 if there has been none. */
  public long latestWrite() {
    return call("read", open -> open.rocks.getLatestSequenceNumber());
  }

  /** The size of a family's files and memory tables. */
  public long bytes(ColumnFamily family) {
    return call(
        "read",
        open ->
            open.rocks.getLongProperty(open.handle(family), "rocksdb.live-sst-files-size")
                + open.rocks.getLongProperty(
                    open.handle(family), "rocksdb.cur-size-all-mem-tables"));
  }

  /** See {@link dev.thunkgraph.store.storage.Storage#page}. */
  public RecordScan.Page page(ColumnFamily family, byte[] first, byte[] end, int limit) {
    List<RecordScan.Entry> entries = new ArrayList<>();
    RocksDBException failure;
    RocksConnection open = enter();
    try (RocksIterator records =
        open.rocks.newIterator(open.handle(family), RocksOptions.READ_ONCE)) {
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
        entries.add(new RecordScan.Entry(key, Checksum.strip(key, record, length)));
        bytes += length;
        if (entries.size() >= limit || bytes >= PAGE_BYTES) {
          return new RecordScan.Page(entries, false, null);
        }
      }
      records.status();
      return new RecordScan.Page(entries, true, null);
    } catch (RocksDBException e) {
      failure = e;
    } finally {
      leave();
    }
    return canRetryAfter(failure, open)
        ? page(family, first, end, limit)
        : new RecordScan.Page(entries, false, String.valueOf(failure.getMessage()));
  }

  /** The first key of each file of a run's chunks. */
  public List<byte[]> bulkChunks() {
    return call(
        "read",
        open -> open.files(ColumnFamily.BULK).stream().map(SstFileMetaData::smallestKey).toList());
  }

  public void sync() {
    write(
        open -> {
          long sequence = open.rocks.getLatestSequenceNumber();
          open.rocks.syncWal();
          if (!failed) {
            ledger().noteSynced(sequence);
          }
          return true;
        });
  }

  /** Brings the ledger up to date, which costs too much to do for every write but a pin's. */
  public void noteProgress() {
    Object unused =
        call(
            "read",
            open -> {
              DatabaseLedger current = ledger;
              if (current != null && !failed) {
                current.noteFiles(open.rocks.getLatestSequenceNumber());
              }
              return true;
            });
  }

  /** How much has gone through RocksDB's log since it was opened. */
  long loggedBytes() {
    return loggedBytes.get();
  }

  public Update update() {
    recover();
    return new Update();
  }

  public Path newIncomingFile() {
    return folder.resolve("incoming").resolve(Long.toString(incomingFiles.incrementAndGet()));
  }

  /** Moves a finished file in. That is synced, so what was logged before it is synced first. */
  void ingest(ColumnFamily family, Path file) {
    write(
        open -> {
          if (logUnsynced.getAndSet(false)) {
            open.rocks.syncWal();
          }
          if (family != ColumnFamily.BULK) {
            open.flushTables(List.of(family));
          }
          try (IngestExternalFileOptions options = new IngestExternalFileOptions()) {
            options.setMoveFiles(true);
            open.rocks.ingestExternalFile(open.handle(family), List.of(file.toString()), options);
          }
          ledger().noteFiles(open.rocks.getLatestSequenceNumber());
          return true;
        });
  }

  /** See {@link dev.thunkgraph.store.storage.Storage#dropBulk}. */
  public void dropBulk(byte[] chunk) {
    List<byte[]> range = List.of(RecordKey.sibling(chunk, 0), RecordKey.sibling(chunk, -1));
    write(
        open -> {
          open.rocks.deleteFilesInRanges(open.handle(ColumnFamily.BULK), range, true);
          return true;
        });
  }

  /** Deletes a table that may be merged, for which RocksDB has no call. */
  synchronized void dropTable(ColumnFamily family, long number) throws IOException {
    write(RocksConnection::flushTables);
    int id = call("read", open -> open.handle(family).getID());
    guard.writeLock().lock();
    try {
      disconnect();
      try {
        Manifest.dropTable(folder.resolve("db"), id, number);
      } finally {
        reconnect();
      }
    } catch (RocksDBException e) {
      throw failure("write to", e);
    } finally {
      guard.writeLock().unlock();
    }
  }

  /** Runs {@code work} while the database cannot close. */
  <T> T call(String verb, Work<T> work) {
    RocksConnection open = enter();
    try {
      return work.apply(open);
    } catch (RocksDBException e) {
      if (isDamage(e) && !readOnly) {
        noteDamage(e);
      }
      throw failure(verb, e);
    } finally {
      leave();
    }
  }

  StoreException failure(String verb, Exception cause) {
    return StoreErrors.cannotUse(
        verb, folder, cause, cause instanceof RocksDBException rocks && isDamage(rocks));
  }

  public StoreException readOnly() {
    return new StoreException("the store at " + folder + " is open for reading only");
  }

  @Override
  public synchronized void close() {
    closed = true;
    replaceConnection();
  }

  /** Puts a new database in the place of this one, with all that can still be read. */
  public synchronized void salvage() {
    if (readOnly) {
      throw readOnly();
    }
    String loss = Objects.requireNonNullElse(damage, "a table is damaged");
    guard.writeLock().lock();
    try {
      disconnect();
      try {
        writeThrough(opener.salvaged(loss));
        damage = null;
      } catch (IOException | RocksDBException | RuntimeException e) {
        fallBackToReading();
        throw e;
      }
    } catch (IOException | RocksDBException e) {
      throw failure("repair", e);
    } finally {
      guard.writeLock().unlock();
    }
  }

  /**
   * Handles a failed read, and throws unless the cause is damage. A reader switches to a salvaged
   * copy and returns true. A writer leaves the salvage to a repair, or to the next writer.
   */
  private boolean canRetryAfter(RocksDBException failure, RocksConnection used) {
    if (!isDamage(failure)) {
      throw failure("read", failure);
    }
    if (!readOnly) {
      noteDamage(failure);
      return false;
    }
    guard.writeLock().lock();
    try {
      if (damage == null && used.equals(connection)) {
        noteDamage(failure);
        connection = opener.copyForReading();
        used.close();
      }
      return !used.equals(connection);
    } catch (IOException | RocksDBException e) {
      throw failure("read", e);
    } finally {
      guard.writeLock().unlock();
    }
  }

  private void noteDamage(RocksDBException failure) {
    if (damage != null) {
      return;
    }
    String complaint = String.valueOf(failure.getMessage());
    losses.note(complaint);
    damage = complaint;
    try {
      if (!readOnly) {
        Files.writeString(folder.resolve("db").resolve(DatabaseCheck.DAMAGE), complaint);
      }
    } catch (IOException diskIsFull) {
      // The next process meets the same damage.
    }
  }

  /** As {@link #call}, for work that writes. */
  public void write(Work<?> work) {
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
    RocksConnection old = connection;
    if (old != null) {
      // A merge, or a wait for a flush, holds the guard until it is told to stop.
      old.stop();
    }
    guard.writeLock().lock();
    try {
      disconnect();
      if (!closed) {
        reconnect();
      }
    } catch (IOException | RocksDBException e) {
      throw failure("write to", e);
    } finally {
      guard.writeLock().unlock();
    }
  }

  private void disconnect() {
    try (DatabaseLedger oldLedger = ledger;
        RocksConnection old = connection) {
      connection = null;
      ledger = null;
      if (oldLedger != null && old != null && !failed) {
        oldLedger.noteWritten(old.rocks.getLatestSequenceNumber());
      }
    }
  }

  private void reconnect() throws IOException, RocksDBException {
    try {
      writeThrough(opener.again());
    } catch (IOException | RocksDBException | StoreException e) {
      fallBackToReading();
      throw e;
    }
  }

  private void writeThrough(RocksConnection open) {
    ledger = opener.ledgerOf(open);
    connection = open;
    failed = false;
  }

  /** Opening for writing takes room on the disk. Until there is some, reads go on. */
  private void fallBackToReading() throws RocksDBException {
    failed = true;
    connection = RocksConnection.forReading(folder.resolve("db"));
  }

  /** For work that has written, so that the connection is a writer's. */
  private DatabaseLedger ledger() {
    return Objects.requireNonNull(ledger);
  }

  private RocksConnection enter() {
    guard.readLock().lock();
    RocksConnection open = connection;
    if (open == null) {
      leave();
      throw StoreErrors.closed();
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
      throw StoreErrors.cannot("clear " + incoming, e);
    }
  }

  public static boolean isDamage(StoreException e) {
    return e.getCause() instanceof RocksDBException cause && isDamage(cause);
  }

  static boolean isDamage(RocksDBException e) {
    Status status = e.getStatus();
    return (status != null && status.getCode() == Status.Code.Corruption)
        || String.valueOf(e.getMessage()).contains("No such file");
  }

  /** A use of RocksDB. */
  public interface Work<T> {
    T apply(RocksConnection open) throws RocksDBException;
  }

  /** Records that go through RocksDB's log, all or none. */
  public final class Update implements AutoCloseable {
    private final WriteBatch batch = new WriteBatch();
    private long bytes;
    private boolean hasPin;

    /** Writes a record, or removes it if {@code value} is null. */
    public void put(ColumnFamily family, byte[] key, byte @Nullable [] value) {
      RocksConnection open = enter();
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
      hasPin |= family == ColumnFamily.RECORDS && key[0] == RecordKey.PIN;
      bytes += key.length + (value == null ? 0 : value.length);
    }

    /** As {@link #put}, for records that need not be written in one step with the others. */
    void add(ColumnFamily family, byte[] key, byte @Nullable [] value) {
      put(family, key, value);
      if (bytes >= PAGE_BYTES) {
        commit();
      }
    }

    public void commit() {
      if (bytes > 0) {
        change(
            open -> {
              open.write(batch);
              if (hasPin) {
                ledger().noteWritten(open.rocks.getLatestSequenceNumber());
              }
              return true;
            });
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
