package dev.thunkgraph.store.storage;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.store.errors.StoreErrors;
import dev.thunkgraph.store.records.ColumnFamily;
import dev.thunkgraph.store.records.ObjectHead;
import dev.thunkgraph.store.records.OperatorSet;
import dev.thunkgraph.store.records.RecordKey;
import dev.thunkgraph.store.records.Reduction;
import dev.thunkgraph.store.records.ReductionBuffer;
import dev.thunkgraph.store.records.ReductionSorter;
import dev.thunkgraph.store.threads.BackgroundTasks;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The {@link Storage} of a store in memory, which keeps every record on the heap. */
public final class MemoryStorage implements LocalStorage {
  private final Map<RecordKey, byte[]> records = new ConcurrentHashMap<>();
  private final LongAdder recordBytes = new LongAdder();

  /** Each family's keys in order: sorted for its first page, and dropped by the next flush. */
  private final Map<ColumnFamily, RecordKey[]> sorted = new EnumMap<>(ColumnFamily.class);

  private ReductionBuffer reductions = new ReductionBuffer();
  private final UseJournal uses = new UseJournal(null, false);
  private final BackgroundTasks background = new BackgroundTasks();
  private final WriteThrottle throttle = new WriteThrottle();
  private final LossLog losses = new LossLog(null);
  private volatile boolean hasAdmitted;
  private volatile boolean closed;

  @Override
  public byte @Nullable [] get(byte[] key) {
    byte[] value = records.get(new RecordKey(key));
    checkOpen();
    return value;
  }

  @Override
  public void put(byte[] key, byte @Nullable [] value) {
    checkOpen();
    byte[] old =
        value == null ? records.remove(new RecordKey(key)) : records.put(new RecordKey(key), value);
    recordBytes.add(sizeOf(key, value) - sizeOf(key, old));
  }

  private static long sizeOf(byte[] key, byte @Nullable [] value) {
    return value == null ? 0 : RecordKey.storedSize(key, value);
  }

  @Override
  public void putAll(Map<RecordKey, byte @Nullable []> all) {
    for (Map.Entry<RecordKey, byte @Nullable []> record : all.entrySet()) {
      put(record.getKey().bytes, record.getValue());
    }
  }

  @Override
  public byte @Nullable [] getChunk(byte[] key) {
    return get(key);
  }

  @Override
  public void append(long run, int index, byte[] chunk) {
    put(RecordKey.runChunk(run, index), chunk);
  }

  @Override
  public Bulk beginBulk(Hash owner) {
    return new Bulk() {
      private int chunks;
      private boolean committed;

      @Override
      public void add(ByteBuffer chunk) {
        byte[] copy = new byte[chunk.remaining()];
        chunk.get(copy);
        put(RecordKey.chunk(owner, chunks++), copy);
      }

      @Override
      public void commit(byte[] key, byte[] head) {
        put(key, head);
        committed = true;
      }

      @Override
      public void close() {
        if (!committed) {
          dropBulk(RecordKey.chunk(owner, 0));
        }
      }
    };
  }

  @Override
  public void dropBulk(byte[] chunk) {
    for (int index = 0;
        records.containsKey(new RecordKey(RecordKey.sibling(chunk, index)));
        index++) {
      put(RecordKey.sibling(chunk, index), null);
    }
  }

  @Override
  public List<byte[]> bulkChunks() {
    return List.of();
  }

  @Override
  public boolean mayHaveInherited(Hash operator) {
    return hasAdmitted;
  }

  @Override
  public boolean mayHaveReduction(Hash operator, Hash key) {
    return true;
  }

  @Override
  public synchronized byte @Nullable [] getReduction(Hash key) {
    checkOpen();
    byte[] record = reductions.find(key);
    return record == ReductionBuffer.REMOVED ? null : record;
  }

  @Override
  public synchronized void putReduction(
      Hash operator, Hash key, Reduction reduction, @Nullable Hash object) {
    checkOpen();
    reductions.put(key, reduction, object, uses.now());
    if (reductions.size() % UseJournal.REDUCTIONS_IN_A_TICK == 0) {
      uses.tick();
    }
  }

  @Override
  public synchronized void removeReduction(Hash key) {
    checkOpen();
    reductions.put(key, ReductionBuffer.REMOVED);
  }

  @Override
  public synchronized void putReduction(Hash key, byte[] record) {
    checkOpen();
    reductions.put(key, record);
  }

  @Override
  public void admit(OperatorSet operators) {
    hasAdmitted = true;
  }

  @Override
  public synchronized RecordScan.Page page(
      ColumnFamily family, byte[] first, byte[] end, int limit) {
    checkOpen();
    RecordKey[] keys = sorted.computeIfAbsent(family, this::sortedKeys);
    int found = Arrays.binarySearch(keys, new RecordKey(first));
    List<RecordScan.Entry> entries = new ArrayList<>();
    for (int at = found < 0 ? -found - 1 : found; at < keys.length; at++) {
      byte[] key = keys[at].bytes;
      if (entries.size() == limit || Arrays.compareUnsigned(key, end) >= 0) {
        break;
      }
      byte[] value = family == ColumnFamily.REDUCTIONS ? getReduction(Hash.read(key, 0)) : get(key);
      if (value != null) {
        entries.add(new RecordScan.Entry(key, value));
      }
    }
    return new RecordScan.Page(entries, false, null);
  }

  private RecordKey[] sortedKeys(ColumnFamily family) {
    Stream<RecordKey> keys =
        family == ColumnFamily.REDUCTIONS
            ? IntStream.range(0, reductions.size())
                .mapToObj(entry -> new RecordKey(reductions.key(entry).toBytes()))
            : records.keySet().stream();
    return keys.sorted().distinct().toArray(RecordKey[]::new);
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
  public synchronized long size() {
    return recordBytes.sum() + reductions.bytes();
  }

  @Override
  public long freeSpace() {
    return Long.MAX_VALUE / 2;
  }

  @Override
  public long overhead() {
    return 0;
  }

  @Override
  public synchronized boolean reclaim() {
    sorted.clear();
    ReductionBuffer kept = new ReductionBuffer();
    ReductionSorter.forEach(
        reductions,
        (key, page, offset, length) -> {
          if (length > 0) {
            kept.put(Hash.read(key, 0), Arrays.copyOfRange(page, offset, offset + length));
          }
        });
    reductions = kept;
    return true;
  }

  @Override
  public boolean hasBulk(ObjectHead head) {
    return true;
  }

  @Override
  public void identifyBulk(Hash owner, BiConsumer<byte[], byte[]> heads) {}

  @Override
  public <T> T withReserve(Supplier<T> work) {
    return work.get();
  }

  @Override
  public LossLog losses() {
    return losses;
  }

  @Override
  public boolean hasMetDamage() {
    return false;
  }

  @Override
  public boolean isCurrent() {
    return true;
  }

  @Override
  public void salvage() {}

  @Override
  public void syncBulk() {}

  @Override
  public void sync() {
    checkOpen();
  }

  @Override
  public boolean isFlushed() {
    return !closed;
  }

  @Override
  public synchronized void flush() {
    checkOpen();
    uses.drainTo((key, value) -> put(key.bytes, value), false);
    sorted.clear();
  }

  @Override
  public void close() {
    synchronized (this) {
      closed = true;
      records.clear();
      sorted.clear();
      reductions = new ReductionBuffer();
    }
    background.close();
  }

  private void checkOpen() {
    if (closed) {
      throw StoreErrors.closed();
    }
  }
}
