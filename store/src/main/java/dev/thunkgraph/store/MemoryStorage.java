package dev.thunkgraph.store;

import dev.thunkgraph.hashing.Hash;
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

/** Keeps every record on the heap. */
final class MemoryStorage implements Storage {
  private final Map<Key, byte[]> records = new ConcurrentHashMap<>();
  private final LongAdder recordBytes = new LongAdder();

  /** Each family's keys in order: sorted for its first page, and dropped by the next flush. */
  private final Map<Family, Key[]> sorted = new EnumMap<>(Family.class);

  private ReductionLog reductions = new ReductionLog();
  private final Uses uses = new Uses(null, false);
  private final Background background = new Background();
  private final Inflow inflow = new Inflow();
  private final Losses losses = new Losses(null);
  private volatile boolean hasAdmitted;
  private volatile boolean closed;

  @Override
  public byte @Nullable [] get(byte[] key) {
    byte[] value = records.get(new Key(key));
    checkOpen();
    return value;
  }

  @Override
  public void put(byte[] key, byte @Nullable [] value) {
    checkOpen();
    byte[] old = value == null ? records.remove(new Key(key)) : records.put(new Key(key), value);
    recordBytes.add(sizeOf(key, value) - sizeOf(key, old));
  }

  private static long sizeOf(byte[] key, byte @Nullable [] value) {
    return value == null ? 0 : Key.storedSize(key, value);
  }

  @Override
  public void putAll(Map<Key, byte @Nullable []> all) {
    for (Map.Entry<Key, byte @Nullable []> record : all.entrySet()) {
      put(record.getKey().bytes, record.getValue());
    }
  }

  @Override
  public byte @Nullable [] getChunk(byte[] key) {
    return get(key);
  }

  @Override
  public void append(long run, int index, byte[] chunk) {
    put(Key.runChunk(run, index), chunk);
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
        put(Key.chunk(owner, chunks++), copy);
      }

      @Override
      public void commit(byte[] key, byte[] head) {
        put(key, head);
        committed = true;
      }

      @Override
      public void close() {
        if (!committed) {
          dropBulk(Key.chunk(owner, 0));
        }
      }
    };
  }

  @Override
  public void dropBulk(byte[] chunk) {
    for (int index = 0; records.containsKey(new Key(Key.sibling(chunk, index))); index++) {
      put(Key.sibling(chunk, index), null);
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
    return record == ReductionLog.REMOVED ? null : record;
  }

  @Override
  public synchronized void putReduction(
      Hash operator, Hash key, Reduction reduction, @Nullable Hash object) {
    checkOpen();
    reductions.put(key, reduction, object, uses.now());
    if (reductions.size() % Uses.REDUCTIONS_IN_A_TICK == 0) {
      uses.tick();
    }
  }

  @Override
  public synchronized void removeReduction(Hash key) {
    checkOpen();
    reductions.put(key, ReductionLog.REMOVED);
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
  public synchronized Scan.Page page(Family family, byte[] first, byte[] end, int limit) {
    checkOpen();
    Key[] keys = sorted.computeIfAbsent(family, this::sortedKeys);
    int found = Arrays.binarySearch(keys, new Key(first));
    List<Scan.Entry> entries = new ArrayList<>();
    for (int at = found < 0 ? -found - 1 : found; at < keys.length; at++) {
      byte[] key = keys[at].bytes;
      if (entries.size() == limit || Arrays.compareUnsigned(key, end) >= 0) {
        break;
      }
      byte[] value = family == Family.REDUCTIONS ? getReduction(Hash.read(key, 0)) : get(key);
      if (value != null) {
        entries.add(new Scan.Entry(key, value));
      }
    }
    return new Scan.Page(entries, false, null);
  }

  private Key[] sortedKeys(Family family) {
    Stream<Key> keys =
        family == Family.REDUCTIONS
            ? IntStream.range(0, reductions.size())
                .mapToObj(entry -> new Key(reductions.key(entry).toBytes()))
            : records.keySet().stream();
    return keys.sorted().distinct().toArray(Key[]::new);
  }

  @Override
  public Background background() {
    return background;
  }

  @Override
  public Uses uses() {
    return uses;
  }

  @Override
  public Inflow inflow() {
    return inflow;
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
    ReductionLog kept = new ReductionLog();
    KeyOrder.forEach(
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
  public Losses losses() {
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
      reductions = new ReductionLog();
    }
    background.close();
  }

  private void checkOpen() {
    if (closed) {
      throw StoreErrors.closed();
    }
  }
}
