package dev.thunkgraph.store.storage;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.store.records.Chunk;
import dev.thunkgraph.store.records.ColumnFamily;
import dev.thunkgraph.store.records.ObjectHead;
import dev.thunkgraph.store.records.OperatorSet;
import dev.thunkgraph.store.records.RecordKey;
import dev.thunkgraph.store.records.Reduction;
import dev.thunkgraph.store.records.ReductionBuffer;
import dev.thunkgraph.store.threads.BackgroundTasks;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The key-value store beneath a {@code Store}, on disk, on the heap, or in another process. Writes
 * become durable in the order they were made, or together, except for large chunks: see {@link
 * LocalStorage#syncBulk}. An array that is passed in or out is shared, so nobody may change it.
 */
public interface Storage {
  /** A run with fewer bytes than this has no table file of its own. */
  int MANY_CHUNK_BYTES = 1 << 20;

  /** The record under a key; null if it is absent or damaged. */
  byte @Nullable [] get(byte[] key);

  /** Writes a record, or removes it if {@code value} is null. */
  void put(byte[] key, byte @Nullable [] value);

  /** Writes or removes several records, all or none. */
  void putAll(Map<RecordKey, byte @Nullable []> records);

  /**
   * Writes or removes a record or a reduction if it is still {@code expected}, and returns whether
   * it was. Within a process, the callers for one key hold one monitor.
   */
  default boolean compareAndSet(
      ColumnFamily family, byte[] key, byte @Nullable [] expected, byte @Nullable [] value) {
    Hash reduction = family == ColumnFamily.REDUCTIONS ? Hash.read(key, 0) : null;
    if (!Arrays.equals(reduction == null ? get(key) : getReduction(reduction), expected)) {
      return false;
    }
    if (reduction == null) {
      put(key, value);
    } else {
      putReduction(reduction, value == null ? ReductionBuffer.REMOVED : value);
    }
    return true;
  }

  /** Whether another process may have written since this was opened. It never waits. */
  default boolean isShared() {
    return false;
  }

  /** How long this process has been held up by an owner that did not answer. It never waits. */
  default long stalledNanos() {
    return 0;
  }

  /** Sees to it that look-ups find all that other processes have flushed. */
  default void catchUp() {}

  /** As {@link #get}, for what {@link #append} or a {@link Bulk} wrote. */
  byte @Nullable [] getChunk(byte[] key);

  /** As {@link #getChunk(byte[])}, and it may be read into {@code spare}. */
  default @Nullable Chunk getChunk(byte[] key, byte[] spare) {
    return Chunk.of(getChunk(key));
  }

  /** Writes the next chunk of a run's record. */
  void append(long run, int index, byte[] chunk);

  /** Starts to write the chunks of a large object. */
  Bulk beginBulk(Hash owner);

  /** Whether the chunks of a large object seem to be there. They are not read. */
  boolean hasBulk(ObjectHead head);

  /** See {@link dev.thunkgraph.store.reductions.Reductions#mayHaveInherited}. */
  boolean mayHaveInherited(Hash operator);

  /** False only if no reduction lies under this key. It is much cheaper than a look-up. */
  boolean mayHaveReduction(Hash operator, Hash key);

  /**
   * The {@link dev.thunkgraph.store.records.ReductionRecord} bytes under a key; null if they are
   * absent or damaged.
   */
  byte @Nullable [] getReduction(Hash key);

  /** Writes a reduction, with {@code object} in the place of its value unless that is null. */
  void putReduction(Hash operator, Hash key, Reduction reduction, @Nullable Hash object);

  void removeReduction(Hash key);

  /**
   * Writes {@link dev.thunkgraph.store.records.ReductionRecord} bytes. Their operator must have
   * been admitted.
   */
  void putReduction(Hash key, byte[] record);

  /** Says that these operators may have reductions. */
  void admit(OperatorSet operators);

  /** Up to {@code limit} records from {@code first} to before {@code end}, as of a flush. */
  RecordScan.Page page(ColumnFamily family, byte[] first, byte[] end, int limit);

  /** Its threads, which have all ended once {@link #close} returns. */
  BackgroundTasks background();

  UseJournal uses();

  WriteThrottle throttle();

  /** How many bytes the store takes. */
  long size();

  /** How many more bytes the disk has room for. */
  long freeSpace();

  LossLog losses();

  /** Whether a read has met a damaged file, so that a record which seems absent may not be. */
  boolean hasMetDamage();

  /** Whether this sees all that has been written, which a reader beside a writer does not. */
  boolean isCurrent();

  void flush();

  /** Whether nothing waits to be written but uses, which can wait for the next batch. */
  boolean isFlushed();

  void close();

  /** The chunks of one object, on their way in. For one thread at a time. */
  interface Bulk extends AutoCloseable {
    /** Copies the next chunk. */
    void add(ByteBuffer chunk);

    /** Keeps the chunks, in one step with the record that names them. */
    void commit(byte[] key, byte[] head);

    /** Frees the chunks unless they were committed. */
    @Override
    void close();
  }
}
