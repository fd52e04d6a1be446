package dev.thunkgraph.store.disk;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.store.StoreException;
import dev.thunkgraph.store.errors.StoreErrors;
import dev.thunkgraph.store.records.ColumnFamily;
import dev.thunkgraph.store.records.OperatorSet;
import dev.thunkgraph.store.records.RecordKey;
import dev.thunkgraph.store.records.Reduction;
import dev.thunkgraph.store.records.ReductionBuffer;
import dev.thunkgraph.store.storage.Storage;
import dev.thunkgraph.store.storage.UseJournal;
import dev.thunkgraph.store.storage.WriteThrottle;
import dev.thunkgraph.store.threads.BackgroundTasks;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Storage} behind two write buffers. Callers fill one {@link Batch} while the other is
 * written, by a background thread or by whoever flushes. Reads look at both first. A caller that
 * finds the first batch full waits until it is written, which bounds memory. A batch that cannot be
 * written is kept and tried again.
 *
 * <p>This object's monitor guards the batches. {@code writing} is taken before it.
 */
public abstract class BufferedStorage implements Storage {
  private static final long TICK_NANOS = 200_000_000;

  protected final Object writing = new Object();
  protected final BackgroundTasks background = new BackgroundTasks();
  protected final WriteThrottle throttle = new WriteThrottle();

  /** The most bytes of a batch. */
  protected final long full;

  /** The operators of the reductions that this process has written. */
  private final OperatorSet written = OperatorSet.empty();

  private Batch filling = new Batch();
  private Batch sealed = new Batch();
  private long reductionWrites;
  private volatile @Nullable Thread writer;
  private volatile boolean writerWoken;
  private volatile boolean isFull;

  /**
   * The size at which a batch is written without waiting for the next tick. It starts small and
   * grows, so that a short burst leaves little for its flush, and a long one makes few files.
   */
  private long writeThreshold;

  private volatile boolean closed;

  protected BufferedStorage(long mostBytes) {
    full = Math.min(Runtime.getRuntime().maxMemory() / 12, mostBytes);
    writeThreshold = full / 8;
  }

  /** What lies beneath the batches; null if it is absent or damaged. */
  protected abstract byte @Nullable [] read(ColumnFamily family, byte[] key);

  /** Makes a batch survive a kill. For one thread at a time. */
  protected abstract void write(Batch batch);

  /** An object or a reduction is being written. The monitor is held. */
  protected abstract void noteKey(Hash key);

  /** An operator has its first reduction of this process. The monitor is held. */
  protected void noteOperator(Hash operator) {}

  /** Adds the records that go with a batch, which is about to be sealed. The monitor is held. */
  protected void finish(Batch batch) {}

  /** The background thread has written what there was. */
  protected void afterTick() {}

  protected void checkWritable() {
    checkOpen();
  }

  @Override
  public byte @Nullable [] get(byte[] key) {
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
    return read(ColumnFamily.RECORDS, key);
  }

  @Override
  public final void put(byte[] key, byte @Nullable [] value) {
    putAll(Collections.singletonMap(new RecordKey(key), value));
  }

  @Override
  public final void putAll(Map<RecordKey, byte @Nullable []> records) {
    makeRoom();
    synchronized (this) {
      beginWrite();
      for (Map.Entry<RecordKey, byte @Nullable []> record : records.entrySet()) {
        if (RecordKey.isObject(record.getKey().bytes)) {
          noteKey(RecordKey.hashIn(record.getKey().bytes));
        }
        filling.put(record.getKey(), record.getValue());
      }
    }
  }

  @Override
  public final byte @Nullable [] getChunk(byte[] key) {
    byte[] chunk;
    synchronized (this) {
      chunk = filling.chunk(new RecordKey(key));
      chunk = chunk != null ? chunk : sealed.chunk(new RecordKey(key));
    }
    chunk = chunk != null ? chunk : read(ColumnFamily.BULK, key);
    return chunk != null ? chunk : get(key);
  }

  @Override
  public final void append(long run, int index, byte[] chunk) {
    makeRoom();
    synchronized (this) {
      beginWrite();
      filling.append(run, index, chunk);
    }
  }

  @Override
  public final byte @Nullable [] getReduction(Hash key) {
    byte[] record;
    synchronized (this) {
      checkOpen();
      record = filling.reductions.find(key);
      record = record != null ? record : sealed.reductions.find(key);
    }
    if (record != null) {
      return record == ReductionBuffer.REMOVED ? null : record;
    }
    return read(ColumnFamily.REDUCTIONS, key.toBytes());
  }

  @Override
  public final void putReduction(
      Hash operator, Hash key, Reduction reduction, @Nullable Hash object) {
    makeRoom();
    synchronized (this) {
      beginWrite();
      if (!written.mayContain(operator)) {
        written.add(operator);
        noteOperator(operator);
      }
      noteReduction(key);
      filling.reductions.put(key, reduction, object, uses().now());
    }
  }

  @Override
  public final void removeReduction(Hash key) {
    putReduction(key, ReductionBuffer.REMOVED);
  }

  @Override
  public final void putReduction(Hash key, byte[] record) {
    makeRoom();
    synchronized (this) {
      beginWrite();
      noteReduction(key);
      filling.reductions.put(key, record);
    }
  }

  @Override
  public final synchronized void admit(OperatorSet more) {
    written.addAll(more);
    inherit(more);
  }

  /** As {@link #admit}, for the reductions of another process. */
  public abstract void inherit(OperatorSet more);

  /** The operators of the reductions that this process has written or admitted. */
  public final synchronized OperatorSet written() {
    return new OperatorSet(written.toBytes());
  }

  public final synchronized long reductionWrites() {
    return reductionWrites;
  }

  /** Whether a kill could take back what is now under the key of a record or a reduction. */
  public final synchronized boolean isBuffered(ColumnFamily family, byte[] key) {
    return filling.has(family, key) || sealed.has(family, key);
  }

  @Override
  public final BackgroundTasks background() {
    return background;
  }

  @Override
  public final WriteThrottle throttle() {
    return throttle;
  }

  @Override
  public final synchronized boolean isFlushed() {
    return !closed && filling.bytes() == 0 && sealed.bytes() == 0;
  }

  @Override
  public final void flush() {
    checkOpen();
    writeAll();
  }

  /** Refuses all further reads and writes; false if it had done that already. */
  protected final synchronized boolean markClosed() {
    boolean wasOpen = !closed;
    closed = true;
    LockSupport.unpark(writer);
    return wasOpen;
  }

  protected final void writeAll() {
    synchronized (writing) {
      writeSealed();
      seal();
      writeSealed();
    }
  }

  /** Gives the key of each object and reduction in the batch that is being filled. */
  protected final synchronized void forEachUnsealed(Consumer<Hash> keys) {
    for (int entry = 0; entry < filling.reductions.size(); entry++) {
      keys.accept(filling.reductions.key(entry));
    }
    for (RecordKey key : filling.records.keySet()) {
      if (RecordKey.isObject(key.bytes)) {
        keys.accept(RecordKey.hashIn(key.bytes));
      }
    }
  }

  protected final void checkOpen() {
    if (closed) {
      throw StoreErrors.closed();
    }
  }

  private void noteReduction(Hash key) {
    noteKey(key);
    if (++reductionWrites % UseJournal.REDUCTIONS_IN_A_TICK == 0) {
      uses().tick();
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
      writeThreshold = Math.min(full / 2, writeThreshold + writeThreshold / 4);
      LockSupport.unpark(writer);
    }
    if (bytes >= full) {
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
        afterTick();
        if (writerWoken) {
          // A wait within the write may have used up the permit.
          LockSupport.unpark(writer);
        }
      } catch (StoreException | OutOfMemoryError e) {
        // The batch is kept, so the next flush meets the same failure if it lasts.
      }
    }
  }

  private synchronized void seal() {
    finish(filling);
    if (filling.bytes() > 0) {
      Batch empty = sealed;
      sealed = filling;
      filling = empty;
      writerWoken = false;
      isFull = false;
    }
  }

  private void writeSealed() {
    if (sealed.bytes() > 0) {
      write(sealed);
      synchronized (this) {
        sealed.clear();
      }
    }
  }
}
