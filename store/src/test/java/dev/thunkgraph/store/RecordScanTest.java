package dev.thunkgraph.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.store.records.RecordKey;
import dev.thunkgraph.store.storage.RecordScan;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.SortedMap;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RecordScanTest {
  @TempDir Path folder;

  @Test
  void everyRecordComesOnceAndInOrderHoweverTheKeysAreSpread() {
    Random random = new Random(1);
    SortedMap<RecordKey, byte[]> records = new TreeMap<>();
    for (int i = 0; i < 30_000; i++) {
      // Evenly; in a cluster among those; and all with one start.
      long start = i < 16_000 ? random.nextLong() : i < 25_000 ? (3L << 62) + random.nextInt() : -1;
      byte[] key = ByteBuffer.allocate(13).put(RecordKey.ROW).putLong(start).putInt(i).array();
      records.put(new RecordKey(key), new byte[i % 1000 == 0 ? 2000 : 1]);
    }
    try (Store store = Store.open(folder)) {
      records.forEach((key, value) -> store.storage.put(key.bytes, value));
      store.flush();
      List<RecordKey> keys = new ArrayList<>();
      List<Integer> lengths = new ArrayList<>();
      RecordScan.kind(
          store.storage,
          RecordKey.ROW,
          (key, value) -> {
            keys.add(new RecordKey(key));
            lengths.add(value == null ? -1 : value.length);
          });

      assertThat(keys).isEqualTo(List.copyOf(records.keySet()));
      assertThat(lengths).isEqualTo(records.values().stream().map(value -> value.length).toList());
    }
  }
}
