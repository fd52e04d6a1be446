package dev.thunkgraph.graph.history;

import dev.thunkgraph.hashing.MalformedDataException;
import dev.thunkgraph.store.StoreException;
import java.util.BitSet;

/**
 * Reads a long record into its index a block of ids at a time, as they are asked for. Once that has
 * cost half of what the whole would, it reads all the rest.
 */
final class Excerpt {
  private final RunIndex index;
  private final BitSet blocksRead = new BitSet();
  private int chunksLeft;

  Excerpt(RunIndex index) {
    this.index = index;
    this.chunksLeft = index.record.chunkCount() / 2;
  }

  /** Sees to it that the index has all events of this id. Damage ends the record, for the index. */
  void cover(int id) {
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
