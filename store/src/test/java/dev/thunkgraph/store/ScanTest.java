package dev.thunkgraph.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.SortedMap;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ScanTest {
  @TempDir Path folder;

  @Test
  void everyRecordComesOnceAndInOrderHoweverTheKeysAreSpread() {
    Random random = new Random(1);
    SortedMap<Key, byte[]> records = new TreeMap<>();
    for (int i = 0; i < 30_000; i++) {
      // Evenly; in a cluster among those; and all with one start.
      long start = i < 16_000 ? random.nextLong() : i < 25_000 ? (3L << 62) + random.nextInt() : -1;
      byte[] key = ByteBuffer.allocate(13).put(Key.ROW).putLong(start).putInt(i).array();
      records.put(new Key(key), new byte[i % 1000 == 0 ? 2000 : 1]);
    }
    try (Store store = Store.open(folder)) {
      records.forEach((key, value) -> store.storage.put(key.bytes, value));
      store.flush();
      List<Key> keys = new ArrayList<>();
      List<Integer> lengths = new ArrayList<>();
      Scan.kind(
          store.storage,
          Key.ROW,
          (key, value) -> {
            keys.add(new Key(key));
            lengths.add(value == null ? -1 : value.length);
          });

      assertThat(keys).isEqualTo(List.copyOf(records.keySet()));
      assertThat(lengths).isEqualTo(records.values().stream().map(value -> value.length).toList());
    }
  }
}
