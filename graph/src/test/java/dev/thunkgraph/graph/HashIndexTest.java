package dev.thunkgraph.graph;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.hashing.Hash;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class HashIndexTest {
  private record Entry(Hash hash, int slot) {}

  private final HashIndex index = new HashIndex();
  private final List<Entry> entries = new ArrayList<>();
  private final Random random = new Random(1);

  @Test
  void keysKeepTheirSlotsThroughGrowthAndChurnWhateverTheHint() {
    for (int size : List.of(100, 60_000, 10)) {
      for (int step = 0; step < 100_000; step++) {
        if (entries.size() < size) {
          add();
        } else {
          removeAny();
        }
      }
      assertThat(entries)
          .allMatch(entry -> index.find(entry.hash, random.nextInt(100_000) - 2) == entry.slot);
    }
    assertThat(index.peakSize()).isLessThan(2 * 60_000);
  }

  /** If each return left a cell behind, this would take minutes. */
  @Test
  void aKeyThatComesAndGoesCostsTheSameEachTime() {
    Hash restless = new Hash(1, 2, 3, 4);
    Hash neighbour = new Hash(2, 2, 3, 4);
    int kept = index.add(neighbour, new Node(1, 1));
    for (int step = 0; step < 1_000_000; step++) {
      if (step % 2 == 0) {
        add();
      }
      index.remove(index.add(restless, new Node(1, 1)));
    }
    assertThat(index.find(restless, HashIndex.NONE)).isEqualTo(HashIndex.NONE);
    assertThat(index.find(neighbour, HashIndex.NONE)).isEqualTo(kept);
  }

  private void add() {
    Hash hash = new Hash(random.nextLong(), 0, 0, random.nextLong());
    entries.add(new Entry(hash, index.add(hash, new Node(1, 1))));
  }

  private void removeAny() {
    int at = random.nextInt(entries.size());
    Entry entry = entries.set(at, entries.get(entries.size() - 1));
    entries.remove(entries.size() - 1);
    index.remove(entry.slot);
    assertThat(index.find(entry.hash, entry.slot)).isEqualTo(HashIndex.NONE);
  }
}
