package dev.thunkgraph.store.disk;

import dev.thunkgraph.store.records.RecordKey;
import dev.thunkgraph.store.records.ReductionBuffer;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Writes that are buffered in memory, to go to RocksDB together. The caller locks while filling it.
 */
final class Batch {
  /** What a record costs on the heap beyond its bytes. */
  private static final int OVERHEAD = 96;

  final ReductionBuffer reductions = new ReductionBuffer();

  /** A null value is a removal. Upkeep writes keys in order, and then they need no sorting. */
  Map<RecordKey, byte @Nullable []> records = new LinkedHashMap<>();

  /** The chunks of each run. */
  final Map<Long, SortedMap<RecordKey, byte[]>> chunks = new HashMap<>();

  private long recordBytes;
  private long chunkBytes;

  void put(RecordKey key, byte @Nullable [] value) {
    byte[] old = records.put(key, value);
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
    recordBytes = 0;
    chunkBytes = 0;
  }
}
