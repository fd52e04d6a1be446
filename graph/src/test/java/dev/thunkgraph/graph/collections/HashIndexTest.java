package dev.thunkgraph.graph.collections;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HashIndexTest {
  private final HashIndex<Integer, int[]> index =
      new HashIndex<>() {
        @Override
        public boolean matches(int[] entry, Integer key) {
          return entry[0] == key;
        }
      };

  /** With few hashes, entries collide and lie in long runs that wrap round the table. */
  @ParameterizedTest
  @ValueSource(ints = {7, 300, Integer.MAX_VALUE})
  void itAgreesWithAMapWhileItGrowsAndEmpties(int hashes) {
    Map<Integer, int[]> expected = new HashMap<>();
    Random random = new Random(hashes);
    for (int step = 0; step < 60_000; step++) {
      int key = random.nextInt(3_000);
      long hash = HashIndex.hashOf(0, key % hashes, key % 100);
      int[] entry = index.find(hash, key);
      assertThat(entry).isSameAs(expected.get(key));
      boolean isEmptying = step / 30_000 == 1;
      if (entry == null && !isEmptying) {
        expected.put(key, new int[] {key});
        index.add(hash, expected.get(key));
      } else if (entry != null && (isEmptying || random.nextInt(3) == 0)) {
        index.remove(hash, expected.remove(key));
      }
      assertThat(index.size()).isEqualTo(expected.size());
    }
  }

  @Test
  void anEntryIsRemovedOnlyAsItself() {
    int[] entry = {1};
    index.add(5, entry);
    index.remove(5, new int[] {1});
    assertThat(index.find(5, 1)).isSameAs(entry);
  }
}
