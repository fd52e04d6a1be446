package dev.thunkgraph.graph.history.record;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.store.Store;
import dev.thunkgraph.store.runs.Runs;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.junit.jupiter.api.Test;

class ChunkSearchTest {
  private static final int SIZE = 30;

  @Test
  void aNeedleIsFoundWhereverItLiesAndANearMissIsNot() {
    byte[] whole = {1, 2, -3, 4, 5, 6, 7, 8, 9, 10, 11};
    try (Store store = Store.inMemory(Digest.SHA256)) {
      for (int length = 2; length <= whole.length; length++) {
        byte[] needle = Arrays.copyOf(whole, length);
        Runs.Writer run = store.runs().begin();
        BitSet expected = new BitSet();
        for (int index = 0; index < 5 * (SIZE - length + 1); index++) {
          byte[] chunk = new byte[SIZE];
          System.arraycopy(needle, 0, chunk, index / 5, length);
          expected.set(index, index % 5 == 0);
          chunk[index / 5 + index % length] ^= (byte) (index % 5 << 4);
          run.append(chunk, SIZE);
        }
        RunRecord record = new RunRecord(store.runs(), run.number());

        assertThat(ChunkSearch.of(record, List.of(new byte[] {9, 9, 9, 9, 9, 9, 9, 9}, needle)))
            .isEqualTo(expected);
        assertThat(ChunkSearch.of(record, List.of(new byte[2]))).as("a common one").isNull();
      }
    }
  }
}
