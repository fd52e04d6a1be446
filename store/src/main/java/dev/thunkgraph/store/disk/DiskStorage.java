package dev.thunkgraph.store.disk;

import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.store.StoreException;
import dev.thunkgraph.store.errors.DamagedFileException;
import dev.thunkgraph.store.errors.StoreErrors;
import dev.thunkgraph.store.layout.ForgetFile;
import dev.thunkgraph.store.layout.LargeFiles;
import dev.thunkgraph.store.layout.WriterLock;
import dev.thunkgraph.store.records.Chunk;
import dev.thunkgraph.store.records.ColumnFamily;
import dev.thunkgraph.store.records.ObjectHead;
import dev.thunkgraph.store.records.OperatorSet;
import dev.thunkgraph.store.records.RecordKey;
import dev.thunkgraph.store.rocks.Compactor;
import dev.thunkgraph.store.rocks.Database;
import dev.thunkgraph.store.rocks.LowSpaceCompaction;
import dev.thunkgraph.store.rocks.OpenMode;
import dev.thunkgraph.store.rocks.ReservedSpace;
import dev.thunkgraph.store.rocks.RocksConnection;
import dev.thunkgraph.store.rocks.formats.DatabaseFiles;
import dev.thunkgraph.store.rocks.formats.LogCopies;
import dev.thunkgraph.store.storage.LocalStorage;
import dev.thunkgraph.store.storage.LossLog;
import dev.thunkgraph.store.storage.RecordScan;
import dev.thunkgraph.store.storage.Storage;
import dev.thunkgraph.store.storage.UseJournal;
import java.io.File;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The {@link Storage} of a store on disk, for its owner or for a reader: RocksDB and large files.
 */
public final class DiskStorage extends BufferedStorage implements LocalStorage {
  private static final long MOST_BYTES_OF_A_BATCH = 32 << 20;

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
  private volatile KnownKeys keys;

  private final OperatorSet operators;

  /** The operators of the reductions that were there at the start, or came from elsewhere. */
  private final OperatorSet inherited;

  /** The operators of the reductions that {@link #keys} was not given. */
  private final OperatorSet earlier;

  private boolean operatorsChanged;
  private volatile boolean isShared;

  /** Guarded by {@code writing}, as the next field is. */
  private boolean hasNewPin;

  /** How much has been written since the reserve was last made to fit. */
  private long bytesPastReserve;

  /** Takes over the lock. Only a reader has none. */
  public DiskStorage(Path folder, Digest digest, OpenMode access, @Nullable WriterLock lock) {
    super(MOST_BYTES_OF_A_BATCH);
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
        restoreForgetFile();
      }
    } catch (RuntimeException | Error e) {
      markClosed();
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

  private void restoreForgetFile() {
    byte[] marks = database.get(ColumnFamily.RECORDS, RecordKey.FORGET_MARKS);
    if (marks != null && ForgetFile.read(folder) == null && !ReservedSpace.isFull(folder)) {
      writeForgetFile(marks);
    }
  }

  private void writeForgetFile(byte[] marks) {
    byte[] span = get(RecordKey.LAST_RUN);
    new ForgetFile(span == null ? 0 : ByteBuffer.wrap(span).getLong(), marks).write(folder);
  }

  @Override
  public boolean compareAndSet(
      ColumnFamily family, byte[] key, byte @Nullable [] expected, byte @Nullable [] value) {
    if (value != null
        && Arrays.equals(key, RecordKey.FORGET_MARKS)
        && Arrays.equals(get(key), expected)) {
      checkWritable();
      writeForgetFile(value);
    }
    return super.compareAndSet(family, key, expected, value);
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
      return super.get(key);
    }
    checkOpen();
    KnownKeys known = keys;
    if (!known.mayContain(RecordKey.hashIn(key))) {
      return null;
    }
    byte[] head = super.get(key);
    if (head == null) {
      known.countMiss();
    }
    return head;
  }

  @Override
  protected byte @Nullable [] read(ColumnFamily family, byte[] key) {
    byte[] record = database.get(family, key);
    if (record == null && family == ColumnFamily.REDUCTIONS) {
      keys.countMiss();
    }
    if (record == null && database.hasMetDamage() && Arrays.equals(key, RecordKey.FORGET_MARKS)) {
      ForgetFile copy = ForgetFile.read(folder);
      return copy == null ? null : copy.marks();
    }
    return record;
  }

  @Override
  public boolean isShared() {
    return isShared;
  }

  /** Call it before anything of another process is written. */
  public void noteShared() {
    isShared = true;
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

  /** Takes in the file of a large object that a client has written, unless it has come already. */
  public void adoptBulk(Path file, Hash owner, byte[] key, byte[] head) {
    uploads.adopt(file, owner, key, head);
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

  /** As {@link #mayHaveReduction(Hash, Hash)}, for any operator. */
  public boolean mayHaveReduction(Hash key) {
    return keys.mayContain(key);
  }

  /** The bytes of a {@link KeyFilter} of all keys; null if there is none, or it is larger. */
  public synchronized byte @Nullable [] copyKeys(long mostBytes) {
    return keys.copy(mostBytes);
  }

  /** The operators of all reductions. */
  public synchronized OperatorSet operators() {
    return new OperatorSet(operators.toBytes());
  }

  @Override
  public synchronized void inherit(OperatorSet more) {
    operatorsChanged |= operators.addAll(more);
    inherited.addAll(more);
  }

  @Override
  public RecordScan.Page page(ColumnFamily family, byte[] first, byte[] end, int limit) {
    checkOpen();
    return database.page(family, first, end, limit);
  }

  @Override
  public UseJournal uses() {
    return uses;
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
      compactor.exclusively(() -> compactor.mergeAll(freeSpace() > database.tableBytes()));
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
      if (!markClosed()) {
        return;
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
    forEachUnsealed(fresh::add);
    earlier.addAll(operators);
    keys = fresh;
  }

  private Path keysFile() {
    return folder.resolve("db").resolve(DatabaseFiles.KEY_FILTER);
  }

  @Override
  protected void noteKey(Hash key) {
    keys.add(key);
  }

  @Override
  protected void noteOperator(Hash operator) {
    if (!operators.mayContain(operator)) {
      operators.add(operator);
      operatorsChanged = true;
    }
  }

  @Override
  protected void checkWritable() {
    checkOpen();
    if (lock == null) {
      throw database.readOnly();
    }
  }

  @Override
  protected void finish(Batch batch) {
    uses.drainTo(batch::put, batch.bytes() > 0);
    if (batch.bytes() > 0 && operatorsChanged) {
      batch.put(new RecordKey(RecordKey.OPERATORS), operators.toBytes());
      operatorsChanged = false;
    }
  }

  @Override
  protected void write(Batch batch) {
    hasNewPin |= batch.hasNewPin;
    batchWriter.write(batch);
    bytesPastReserve += batch.bytes();
    if (bytesPastReserve > full / 4) {
      bytesPastReserve = 0;
      reserve.fillIfRoom(database.tableBytes());
    }
  }

  @Override
  protected void afterTick() {
    database.noteProgress();
    compactor.tick(throttle.cap() / 2);
  }
}
