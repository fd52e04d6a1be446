package dev.thunkgraph.store.disk;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.store.records.ColumnFamily;
import dev.thunkgraph.store.records.RecordKey;
import dev.thunkgraph.store.records.ReductionBuffer;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Writes that are buffered in memory, to go to RocksDB or its owner together. The caller locks
 * while filling it.
 */
public final class Batch {
  /** What a record costs on the heap beyond its bytes. */
  private static final int OVERHEAD = 96;

  public final ReductionBuffer reductions = new ReductionBuffer();

  /** A null value is a removal. Upkeep writes keys in order, and then they need no sorting. */
  public Map<RecordKey, byte @Nullable []> records = new LinkedHashMap<>();

  /** The chunks of each run. */
  public final Map<Long, SortedMap<RecordKey, byte[]>> chunks = new HashMap<>();

  boolean hasNewPin;
  private long recordBytes;
  private long chunkBytes;

  void put(RecordKey key, byte @Nullable [] value) {
    byte[] old = records.put(key, value);
    hasNewPin |= key.bytes[0] == RecordKey.PIN && value != null;
    recordBytes += value == null ? 0 : value.length;
    recordBytes += old == null ? OVERHEAD + key.bytes.length : -old.length;
  }

  void append(long run, int index, byte[] chunk) {
    chunks
        .computeIfAbsent(run, r -> new TreeMap<>())
        .put(new RecordKey(RecordKey.runChunk(run, index)), chunk);
    chunkBytes += OVERHEAD + chunk.length;
  }

  byte @Nullable [] chunk(RecordKey key) {
    for (SortedMap<RecordKey, byte[]> run : chunks.values()) {
      byte[] chunk = run.get(key);
      if (chunk != null) {
        return chunk;
      }
    }
    return null;
  }

  boolean has(ColumnFamily family, byte[] key) {
    return family == ColumnFamily.REDUCTIONS
        ? reductions.find(Hash.read(key, 0)) != null
        : records.containsKey(new RecordKey(key));
  }

  /** Roughly how much memory it holds; zero only if it is empty. */
  long bytes() {
    return recordBytes + chunkBytes + reductions.bytes();
  }

  long recordBytes() {
    return recordBytes;
  }

  void clear() {
    reductions.clear();
    records = new LinkedHashMap<>();
    chunks.clear();
    hasNewPin = false;
    recordBytes = 0;
    chunkBytes = 0;
  }
}
