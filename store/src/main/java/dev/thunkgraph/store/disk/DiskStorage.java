package dev.thunkgraph.store.disk;

import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.store.StoreException;
import dev.thunkgraph.store.errors.DamagedFileException;
import dev.thunkgraph.store.errors.StoreErrors;
import dev.thunkgraph.store.layout.LargeFiles;
import dev.thunkgraph.store.layout.WriterLock;
import dev.thunkgraph.store.records.Chunk;
import dev.thunkgraph.store.records.ColumnFamily;
import dev.thunkgraph.store.records.ObjectHead;
import dev.thunkgraph.store.records.OperatorSet;
import dev.thunkgraph.store.records.RecordKey;
import dev.thunkgraph.store.records.Reduction;
import dev.thunkgraph.store.records.ReductionBuffer;
import dev.thunkgraph.store.rocks.Compactor;
import dev.thunkgraph.store.rocks.Database;
import dev.thunkgraph.store.rocks.LowSpaceCompaction;
import dev.thunkgraph.store.rocks.OpenMode;
import dev.thunkgraph.store.rocks.ReservedSpace;
import dev.thunkgraph.store.rocks.RocksConnection;
import dev.thunkgraph.store.rocks.formats.DatabaseFiles;
import dev.thunkgraph.store.rocks.formats.LogCopies;
import dev.thunkgraph.store.storage.LossLog;
import dev.thunkgraph.store.storage.RecordScan;
import dev.thunkgraph.store.storage.Storage;
import dev.thunkgraph.store.storage.UseJournal;
import dev.thunkgraph.store.storage.WriteThrottle;
import dev.thunkgraph.store.threads.BackgroundTasks;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The {@link Storage} of a store on disk: RocksDB behind two write buffers. Callers fill one {@link
 * Batch} while the other is written, by a background thread or by whoever flushes. Reads look at
 * both before the disk. A caller that finds the first batch full waits until it is written, which
 * bounds memory. A batch that cannot be written is kept and tried again.
 *
 * <p>This object's monitor guards the batches. {@code writing} is taken before it.
 */
public final class DiskStorage implements Storage {
  private static final long TICK_NANOS = 200_000_000;
  private static final long FULL = Math.min(Runtime.getRuntime().maxMemory() / 12, 32 << 20);

  private static final long LEAST_THRESHOLD = FULL / 8;
  private static final long MOST_THRESHOLD = FULL / 2;

  private final Path folder;
  private final Digest digest;
  private final ReservedSpace reserve;
  private final Database database;
  private final @Nullable WriterLock lock;
  private final BatchWriter batchWriter;
  private final Compactor compactor;
  private final LargeFiles large;
  private final LargeFileWriter uploads;
  private final UseJournal uses;
  private final BackgroundTasks background = new BackgroundTasks();
  private final WriteThrottle throttle = new WriteThrottle();
  private volatile KnownKeys keys;
  private final Object writing = new Object();

  private final OperatorSet operators;

  /** The operators of the reductions that were there at the start, or came from elsewhere. */
  private final OperatorSet inherited;

  /** The operators of the reductions that {@link #keys} was not given. */
  private final OperatorSet earlier;

  private boolean operatorsChanged;
  private Batch filling = new Batch();
  private Batch sealed = new Batch();
  private long reductionWrites;
  private volatile @Nullable Thread writer;
  private volatile boolean writerWoken;
  private volatile boolean isFull;

  private volatile boolean hasNewPin;

  /** How much has been written since the reserve was last made to fit. */
  private long bytesPastReserve;

  /**
   * The size at which a batch is written without waiting for the next tick. It starts small and
   * grows, so that a short burst leaves little for its flush, and a long one makes few files.
   */
  private long writeThreshold = LEAST_THRESHOLD;

  private volatile boolean closed;

  /** Takes over the lock. Only a reader has none. */
  public DiskStorage(Path folder, Digest digest, OpenMode access, @Nullable WriterLock lock) {
    this.digest = digest;
    this.folder = folder;
    this.lock = lock;
    large = new LargeFiles(folder);
    reserve = new ReservedSpace(folder);
    if (access == OpenMode.UPKEEP || access == OpenMode.REPAIR) {
      reserve.release();
    }
    database = lock == null ? openView() : new Database(folder, digest, access);
    try {
      compactor = new Compactor(database, background);
      batchWriter = new BatchWriter(database, compactor, background);
      uploads = new LargeFileWriter(folder, database, large, this);
      byte[] stored = database.get(ColumnFamily.RECORDS, RecordKey.OPERATORS);
      boolean isNew = stored == null && database.latestWrite() == 0;
      operators = isNew ? OperatorSet.empty() : new OperatorSet(stored);
      inherited = new OperatorSet(operators.toBytes());
      operatorsChanged = isNew;
      earlier = new OperatorSet(operators.toBytes());
      keys = new KnownKeys(this, database, isNew);
      uses =
          new UseJournal(
              lock == null ? null : database.get(ColumnFamily.RECORDS, RecordKey.CLOCK),
              lock != null);
      if (lock != null) {
        keys.load(keysFile());
        uploads.recover();
        reserve.fillIfRoom(database.tableBytes());
      }
    } catch (RuntimeException | Error e) {
      closed = true;
      database.close();
      background.close();
      large.close();
      throw e;
    }
  }

  /** The writer may add and delete large files meanwhile, so they are taken before and after. */
  private Database openView() {
    Database view = null;
    try {
      large.holdAll();
      view = new Database(folder, digest, OpenMode.READ);
      large.holdAll();
      return view;
    } catch (RuntimeException e) {
      if (view != null) {
        view.close();
      }
      large.close();
      throw e;
    }
  }

  /** For a writer that has just opened: whether what was not synced may have been lost. */
  public boolean followsRestart() {
    return database.followsRestart();
  }

  public boolean isWritable() {
    return lock != null;
  }

  @Override
  public byte @Nullable [] get(byte[] key) {
    if (!RecordKey.isObject(key)) {
      return find(key);
    }
    checkOpen();
    KnownKeys known = keys;
    if (!known.mayContain(RecordKey.hashIn(key))) {
      return null;
    }
    byte[] head = find(key);
    if (head == null) {
      known.countMiss();
    }
    return head;
  }

  private byte @Nullable [] find(byte[] key) {
    RecordKey wanted = new RecordKey(key);
    synchronized (this) {
      checkOpen();
      if (filling.records.containsKey(wanted)) {
        return filling.records.get(wanted);
      }
      if (sealed.records.containsKey(wanted)) {
        return sealed.records.get(wanted);
      }
    }
    return database.get(ColumnFamily.RECORDS, key);
  }

  @Override
  public void put(byte[] key, byte @Nullable [] value) {
    putAll(Collections.singletonMap(new RecordKey(key), value));
  }

  @Override
  public void putAll(Map<RecordKey, byte @Nullable []> records) {
    makeRoom();
    synchronized (this) {
      beginWrite();
      for (Map.Entry<RecordKey, byte @Nullable []> record : records.entrySet()) {
        if (RecordKey.isObject(record.getKey().bytes)) {
          keys.add(RecordKey.hashIn(record.getKey().bytes));
        }
        if (record.getKey().bytes[0] == RecordKey.PIN && record.getValue() != null) {
          hasNewPin = true;
        }
        filling.put(record.getKey(), record.getValue());
      }
    }
  }

  @Override
  public byte @Nullable [] getChunk(byte[] key) {
    byte[] chunk;
    synchronized (this) {
      chunk = filling.chunk(new RecordKey(key));
      chunk = chunk != null ? chunk : sealed.chunk(new RecordKey(key));
    }
    chunk = chunk != null ? chunk : database.get(ColumnFamily.BULK, key);
    return chunk != null ? chunk : get(key);
  }

  @Override
  public @Nullable Chunk getChunk(byte[] key, byte[] spare) {
    checkOpen();
    if (key[0] == RecordKey.CHUNK) {
      return large.read(RecordKey.hashIn(key), RecordKey.indexIn(key), spare);
    }
    Chunk chunk = database.getBulk(key, spare);
    return chunk != null ? chunk : Chunk.of(getChunk(key));
  }

  @Override
  public void append(long run, int index, byte[] chunk) {
    makeRoom();
    synchronized (this) {
      beginWrite();
      filling.append(run, index, chunk);
    }
  }

  @Override
  public Bulk beginBulk(Hash owner) {
    checkWritable();
    return uploads.begin(owner);
  }

  @Override
  public void dropBulk(byte[] chunk) {
    checkWritable();
    if (chunk[0] == RecordKey.CHUNK) {
      uploads.drop(RecordKey.hashIn(chunk));
    } else {
      database.dropBulk(chunk);
    }
  }

  @Override
  public List<byte[]> bulkChunks() {
    List<byte[]> chunks = new ArrayList<>(database.bulkChunks());
    uploads.owners().forEach(owner -> chunks.add(RecordKey.chunk(owner, 0)));
    return chunks;
  }

  @Override
  public boolean hasBulk(ObjectHead head) {
    return large.has(head);
  }

  @Override
  public void identifyBulk(Hash owner, BiConsumer<byte[], byte[]> heads) {
    large.identify(owner, digest, heads);
  }

  @Override
  public boolean mayHaveInherited(Hash operator) {
    return inherited.mayContain(operator);
  }

  @Override
  public boolean mayHaveReduction(Hash operator, Hash key) {
    checkOpen();
    KnownKeys known = keys;
    return earlier.mayContain(operator) ? known.mayContain(key) : known.mayBeAdded(key);
  }

  @Override
  public byte @Nullable [] getReduction(Hash key) {
    byte[] record;
    synchronized (this) {
      checkOpen();
      record = filling.reductions.find(key);
      record = record != null ? record : sealed.reductions.find(key);
    }
    if (record != null) {
      return record == ReductionBuffer.REMOVED ? null : record;
    }
    record = database.get(ColumnFamily.REDUCTIONS, key.toBytes());
    if (record == null) {
      keys.countMiss();
    }
    return record;
  }

  @Override
  public void putReduction(Hash operator, Hash key, Reduction reduction, @Nullable Hash object) {
    makeRoom();
    synchronized (this) {
      beginWrite();
      if (!operators.mayContain(operator)) {
        operators.add(operator);
        operatorsChanged = true;
      }
      noteWritten(key);
      filling.reductions.put(key, reduction, object, uses.now());
    }
  }

  @Override
  public void removeReduction(Hash key) {
    putReduction(key, ReductionBuffer.REMOVED);
  }

  @Override
  public void putReduction(Hash key, byte[] record) {
    makeRoom();
    synchronized (this) {
      beginWrite();
      noteWritten(key);
      filling.reductions.put(key, record);
    }
  }

  @Override
  public synchronized void admit(OperatorSet more) {
    operatorsChanged |= operators.addAll(more);
    inherited.addAll(more);
  }

  @Override
  public RecordScan.Page page(ColumnFamily family, byte[] first, byte[] end, int limit) {
    checkOpen();
    return database.page(family, first, end, limit);
  }

  @Override
  public BackgroundTasks background() {
    return background;
  }

  @Override
  public UseJournal uses() {
    return uses;
  }

  @Override
  public WriteThrottle throttle() {
    return throttle;
  }

  @Override
  public long size() {
    return large.size()
        + Database.size(folder)
        + Math.max(0, keys.savedBytes() - keysFile().toFile().length());
  }

  @Override
  public long freeSpace() {
    return folder.toFile().getUsableSpace();
  }

  @Override
  public long overhead() {
    return Database.files(folder).stream()
        .filter(
            file ->
                !Database.holdsRecords(file) && !file.getName().equals(DatabaseFiles.KEY_FILTER))
        .mapToLong(File::length)
        .sum();
  }

  @Override
  public <T> T withReserve(Supplier<T> work) {
    checkWritable();
    reserve.release();
    try {
      return work.get();
    } finally {
      reserve.fillIfRoom(Database.size(folder));
    }
  }

  @Override
  public LossLog losses() {
    return database.losses;
  }

  @Override
  public boolean hasMetDamage() {
    return database.hasMetDamage();
  }

  @Override
  public boolean isCurrent() {
    return database.isCurrent();
  }

  @Override
  public boolean reclaim() {
    synchronized (writing) {
      flush();
      // A filter cannot forget, and would fill up with the keys that have been removed.
      if (keys.hasGrown()) {
        forgetKeys();
      }
      boolean unused = keysFile().toFile().delete();
    }
    for (long size = Database.size(folder); !merge(); ) {
      synchronized (writing) {
        // Opening anew deletes what the merge has left.
        database.write(open -> true);
        compactor.exclusively(new LowSpaceCompaction(folder, database)::run);
      }
      long left = Database.size(folder);
      if (size - left < LowSpaceCompaction.LEAST_GAIN) {
        return false;
      }
      size = left;
    }
    return true;
  }

  /** Returns false if the disk has no room for it. */
  private boolean merge() {
    try {
      compactor.exclusively(compactor::mergeAll);
      return true;
    } catch (StoreException e) {
      if (Database.isDamage(e)) {
        throw new DamagedFileException(String.valueOf(e.getCause()));
      }
      if (!StoreErrors.isOfFullDisk(e)) {
        throw e;
      }
      return false;
    }
  }

  @Override
  public void salvage() {
    synchronized (writing) {
      flush();
      compactor.exclusively(database::salvage);
      // Salvaged records may be missing from the operator set and the key filter.
      admit(new OperatorSet(null));
      forgetKeys();
    }
  }

  @Override
  public void syncBulk() {
    uploads.awaitSyncs();
  }

  @Override
  public void sync() {
    flush();
    database.sync();
  }

  @Override
  public synchronized boolean isFlushed() {
    return !closed && filling.bytes() == 0 && sealed.bytes() == 0;
  }

  @Override
  public void flush() {
    checkOpen();
    writeAll();
  }

  @Override
  public void close() {
    try (background) {
      try {
        uploads.awaitSyncs();
      } catch (StoreException | OutOfMemoryError e) {
        // What has failed stays listed, and the next writer checks it.
      }
      writeAndClose();
    }
  }

  private void writeAndClose() {
    synchronized (writing) {
      synchronized (this) {
        if (closed) {
          return;
        }
        closed = true;
        LockSupport.unpark(writer);
      }
      try (lock;
          large;
          database) {
        if (lock != null) {
          writeAll();
          compactor.beforeClose();
          keys.save(keysFile());
          reserve.fill(database.tableBytes());
          if (hasNewPin && !LogCopies.write(folder.resolve("db"))) {
            database.write(RocksConnection::flushTables);
          }
        }
      }
    }
  }

  /** The sealed batch must be empty. */
  private synchronized void forgetKeys() {
    KnownKeys fresh = new KnownKeys(this, database, false);
    for (int entry = 0; entry < filling.reductions.size(); entry++) {
      fresh.add(filling.reductions.key(entry));
    }
    for (RecordKey key : filling.records.keySet()) {
      if (RecordKey.isObject(key.bytes)) {
        fresh.add(RecordKey.hashIn(key.bytes));
      }
    }
    earlier.addAll(operators);
    keys = fresh;
  }

  private Path keysFile() {
    return folder.resolve("db").resolve(DatabaseFiles.KEY_FILTER);
  }

  private void noteWritten(Hash key) {
    keys.add(key);
    if (++reductionWrites % UseJournal.REDUCTIONS_IN_A_TICK == 0) {
      uses.tick();
    }
  }

  /** Sees to it that the filling batch gets written. */
  private void beginWrite() {
    checkOpen();
    if (writer == null) {
      checkWritable();
      writer = background.start("store-writer", this::writeBehind);
    }
    long bytes = filling.bytes();
    if (bytes >= writeThreshold && !writerWoken) {
      writerWoken = true;
      writeThreshold = Math.min(MOST_THRESHOLD, writeThreshold + writeThreshold / 4);
      LockSupport.unpark(writer);
    }
    if (bytes >= FULL) {
      isFull = true;
    }
  }

  /** If a batch is full, waits for the one being written, and hands it to the background thread. */
  private void makeRoom() {
    if (isFull) {
      synchronized (writing) {
        checkOpen();
        if (isFull) {
          writeSealed();
          seal();
        }
      }
      LockSupport.unpark(writer);
    }
  }

  private void checkWritable() {
    checkOpen();
    if (lock == null) {
      throw database.readOnly();
    }
  }

  private void writeBehind() {
    while (!closed) {
      LockSupport.parkNanos(TICK_NANOS);
      try {
        synchronized (writing) {
          if (sealed.bytes() == 0) {
            seal();
          }
          writeSealed();
        }
        database.noteProgress();
        compactor.tick(throttle.cap() / 2);
        if (writerWoken) {
          // A wait within the write may have used up the permit.
          LockSupport.unpark(writer);
        }
      } catch (StoreException | OutOfMemoryError e) {
        // The batch is kept, so the next flush meets the same failure if it lasts.
      }
    }
  }

  private void writeAll() {
    synchronized (writing) {
      writeSealed();
      seal();
      writeSealed();
    }
  }

  private synchronized void seal() {
    uses.drainTo(filling::put, filling.bytes() > 0);
    if (filling.bytes() > 0) {
      if (operatorsChanged) {
        filling.put(new RecordKey(RecordKey.OPERATORS), operators.toBytes());
        operatorsChanged = false;
      }
      Batch empty = sealed;
      sealed = filling;
      filling = empty;
      writerWoken = false;
      isFull = false;
    }
  }

  private void writeSealed() {
    if (sealed.bytes() > 0) {
      batchWriter.write(sealed);
      bytesPastReserve += sealed.bytes();
      if (bytesPastReserve > FULL / 4) {
        bytesPastReserve = 0;
        reserve.fillIfRoom(database.tableBytes());
      }
      synchronized (this) {
        sealed.clear();
      }
    }
  }

  private void checkOpen() {
    if (closed) {
      throw StoreErrors.closed();
    }
  }
}
