package dev.thunkgraph.store;

import dev.thunkgraph.hashing.Hash;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps every record on the heap. */
final class MemoryStorage implements Storage {
  private final Map<Key, byte[]> records = new ConcurrentHashMap<>();
  private ReductionLog reductions = new ReductionLog();
  private final Uses uses = new Uses(null, false);
  private final Background background = new Background();
  private final Inflow inflow = new Inflow();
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
    if (value == null) {
      records.remove(new Key(key));
    } else {
      records.put(new Key(key), value);
    }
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
    int index = 0;
    while (records.remove(new Key(Key.sibling(chunk, index))) != null) {
      index++;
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
    boolean ofReductions = family == Family.REDUCTIONS;
    Stream<Key> keys =
        ofReductions
            ? IntStream.range(0, reductions.size())
                .mapToObj(entry -> new Key(reductions.key(entry).toBytes()))
            : records.keySet().stream();
    return new Scan.Page(
        keys.filter(key -> key.compareTo(new Key(first)) >= 0 && key.compareTo(new Key(end)) < 0)
            .sorted()
            .distinct()
            .map(key -> key.bytes)
            .map(
                key ->
                    new Scan.Entry(key, ofReductions ? getReduction(Hash.read(key, 0)) : get(key)))
            .filter(entry -> entry.value() != null)
            .limit(limit)
            .toList(),
        false,
        null);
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
  public long size() {
    return 0;
  }

  @Override
  public long freeSpace() {
    return 0;
  }

  @Override
  public long overhead() {
    return 0;
  }

  @Override
  public void reclaim() {}

  @Override
  public void salvage() {}

  @Override
  public void syncBulk() {}

  @Override
  public void sync() {
    checkOpen();
  }

  @Override
  public void flush() {
    checkOpen();
  }

  @Override
  public void close() {
    synchronized (this) {
      closed = true;
      records.clear();
      reductions = new ReductionLog();
    }
    background.close();
  }

  private void checkOpen() {
    if (closed) {
      throw StoreException.closed();
    }
  }
}
