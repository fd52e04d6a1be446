package dev.thunkgraph.graph.history.index;

import dev.thunkgraph.graph.history.record.ChunkDirectory;
import dev.thunkgraph.hashing.MalformedDataException;
import dev.thunkgraph.store.StoreException;
import java.util.BitSet;

/**
 * Fills the {@link RunIndex} of a long record on demand, one block of ids at a time. Once that has
 * cost half of a full read, it reads all the rest.
 */
final class LazyIndexLoader {
  private final RunIndex index;
  private final BitSet blocksRead = new BitSet();
  private int chunksLeft;

  LazyIndexLoader(RunIndex index) {
    this.index = index;
    this.chunksLeft = index.record.chunkCount() / 2;
  }

  /**
   * Loads all events of this id into the index. If the record is damaged, the index counts as
   * truncated.
   */
  void load(int id) {
    int block = ChunkDirectory.bitOf(id);
    if (chunksLeft < 0 || blocksRead.get(block)) {
      return;
    }
    BitSet wanted = new BitSet();
    wanted.set(block);
    try {
      BitSet chunks = index.record.chunksWith(wanted);
      chunksLeft -= chunks.cardinality();
      if (chunksLeft < 0) {
        index.record.scanAll(other -> !blocksRead.get(ChunkDirectory.bitOf(other)), index);
      } else {
        index.record.scan(chunks, other -> ChunkDirectory.bitOf(other) == block, index);
        blocksRead.set(block);
      }
    } catch (StoreException | MalformedDataException damaged) {
      index.truncated = true;
      chunksLeft = -1;
    }
  }
}
