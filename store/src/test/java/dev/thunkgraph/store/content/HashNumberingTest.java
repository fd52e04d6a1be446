package dev.thunkgraph.store.content;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.hashing.Hash;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HashNumberingTest {
  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 5000, 6000})
  void hashesKeepTheirNumbersHoweverManyCameInOrder(int ordered) {
    Random random = new Random(ordered);
    List<Hash> hashes = new ArrayList<>();
    for (int i = 0; i < 6000; i++) {
      hashes.add(new Hash(random.nextLong(), 0, 0, 0));
    }
    Collections.sort(hashes.subList(0, ordered));
    for (int i = 0; i < 6000; i += 7) {
      hashes.add(hashes.get(i));
      hashes.add(new Hash(hashes.get(i).word0(), 0, 0, 1));
    }
    HashNumbering numbers = HashNumbering.exact();
    Map<Hash, Integer> expected = new HashMap<>();
    List<Hash> wrong = new ArrayList<>();

    for (Hash hash : hashes) {
      int before = expected.getOrDefault(hash, HashNumbering.ABSENT);
      expected.putIfAbsent(hash, expected.size());
      if (numbers.find(hash) != before
          || !Integer.valueOf(numbers.add(hash)).equals(expected.get(hash))
          || !numbers.hash(numbers.find(hash)).equals(hash)) {
        wrong.add(hash);
      }
    }

    assertThat(wrong).isEmpty();
    assertThat(expected.keySet()).allMatch(hash -> expected.get(hash).equals(numbers.find(hash)));
  }
}
