package dev.thunkgraph.strategies.queues;

import dev.thunkgraph.hashing.bytes.ByteReader;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import dev.thunkgraph.store.StoreException;
import dev.thunkgraph.store.storage.SideTable;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The expected durations of operators and labels. The store keeps them in one row, which is read
 * and written while the graph has another owner. They are only hints, so a failing store is left to
 * be reported by the results that it cannot keep.
 */
public final class StoredDurations {
  private static final byte[] ROW = {};
  private static final int MOST_KEPT = 1 << 17;

  private final @Nullable SideTable table;

  /** For the graph's owner. The latest come last. */
  private final Map<Long, Long> learned = new LinkedHashMap<>();

  private boolean hasUnsaved;
  private volatile @Nullable Map<Long, Long> stored;

  /** With no table, they last as long as the engine. */
  public StoredDurations(@Nullable SideTable table) {
    this.table = table;
    this.stored = table == null ? Map.of() : null;
  }

  /** Negative if there is none. */
  long get(String operator, String label) {
    Long key = keyOf(operator, label);
    Map<Long, Long> earlier = stored;
    return learned.getOrDefault(key, earlier == null ? -1L : earlier.getOrDefault(key, -1L));
  }

  void put(String operator, String label, long nanos) {
    putLast(learned, keyOf(operator, label), nanos);
    hasUnsaved = true;
  }

  private static void putLast(Map<Long, Long> map, Long key, Long nanos) {
    if (map.remove(key) == null && map.size() == MOST_KEPT) {
      map.remove(map.keySet().iterator().next());
    }
    map.put(key, nanos);
  }

  private static Long keyOf(String operator, String label) {
    return (long) operator.hashCode() << 32 | Integer.toUnsignedLong(label.hashCode());
  }

  public boolean isLoaded() {
    return stored != null;
  }

  /** Reads the store, on any thread. */
  public synchronized Map<Long, Long> load() {
    Map<Long, Long> all = stored;
    if (all == null) {
      all = new LinkedHashMap<>();
      try {
        byte[] row = table == null ? null : table.get(ROW);
        for (ByteReader in = new ByteReader(row == null ? ROW : row); in.remaining() > 0; ) {
          all.put(in.readFixed(), in.readVarint());
        }
      } catch (StoreException e) {
        // This run makes do with guesses.
      }
      stored = all;
    }
    return all;
  }

  /** For the graph's owner. What it returns writes to the store, on any thread. */
  public Runnable takeUnsaved() {
    SideTable to = table;
    if (to == null || !hasUnsaved) {
      return () -> {};
    }
    hasUnsaved = false;
    Map<Long, Long> news = new LinkedHashMap<>(learned);
    return () -> {
      Map<Long, Long> all = new LinkedHashMap<>(load());
      news.forEach((key, nanos) -> putLast(all, key, nanos));
      ByteWriter row = new ByteWriter(16 * all.size());
      all.forEach(
          (key, nanos) -> {
            row.writeFixed(key);
            row.writeVarint(nanos);
          });
      try {
        to.put(ROW, row.toBytes());
      } catch (StoreException e) {
        // The next run makes do with guesses.
      }
    };
  }
}
