package dev.thunkgraph.graph;

import dev.thunkgraph.hashing.Hash;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A map from hashes to nodes, whose entries have slots that do not move.
 *
 * <p>Hashes and nodes are in pages that fill in order, and only numbers are probed for. Random
 * stores of references into one big array would cost more in the collector's write barrier than all
 * the rest of a rewrite does.
 */
final class HashIndex {
  static final int NONE = -1;

  private static final int PAGE_BITS = 10;
  private static final int PAGE_MASK = (1 << PAGE_BITS) - 1;

  private final SlotTable table = new SlotTable();
  private long[][] hashes = new long[4][];
  private @Nullable Node[][] nodes = new Node[4][];
  private int slots;

  private int size;

  /** Where the search for a free slot goes on. It goes round, so that slots are used in order. */
  private int next;

  /** Roughly the most entries that it has held at once. */
  int peakSize() {
    return slots;
  }

  /** The slot of the hash, or {@link #NONE}. It is found sooner if that is {@code hint}. */
  int find(Hash hash, int hint) {
    boolean isThere = hint >= 0 && hint < slots && holds(hint, hash);
    return isThere ? hint : table.find(hash, this);
  }

  /** Starts to fetch what a {@link #find} of this hash will read. */
  void expect(Hash hash) {
    table.expect(hash.word0());
  }

  /** Adds a hash that is absent, and returns its slot. */
  int add(Hash hash, Node node) {
    int slot = takeSlot();
    long[] page = hashes[slot >>> PAGE_BITS];
    int at = (slot & PAGE_MASK) * 4;
    page[at] = hash.word0();
    page[at + 1] = hash.word1();
    page[at + 2] = hash.word2();
    page[at + 3] = hash.word3();
    set(slot, node);
    table.add(hash.word0(), slot, this);
    if (table.isFull()) {
      makeRoom();
    }
    return slot;
  }

  private void makeRoom() {
    if (!table.isRoomyFor(size)) {
      table.grow();
      return;
    }
    table.clear();
    for (int slot = 0; slot < slots; slot++) {
      if (node(slot) != null) {
        table.add(firstWord(slot), slot, this);
      }
    }
  }

  @Nullable Node node(int slot) {
    return nodes[slot >>> PAGE_BITS][slot & PAGE_MASK];
  }

  private void set(int slot, @Nullable Node node) {
    nodes[slot >>> PAGE_BITS][slot & PAGE_MASK] = node;
  }

  long firstWord(int slot) {
    return hashes[slot >>> PAGE_BITS][(slot & PAGE_MASK) * 4];
  }

  Hash hash(int slot) {
    long[] page = hashes[slot >>> PAGE_BITS];
    int at = (slot & PAGE_MASK) * 4;
    return new Hash(page[at], page[at + 1], page[at + 2], page[at + 3]);
  }

  void remove(int slot) {
    set(slot, null);
    size--;
  }

  boolean holds(int slot, Hash hash) {
    long[] page = hashes[slot >>> PAGE_BITS];
    int at = (slot & PAGE_MASK) * 4;
    return page[at] == hash.word0()
        && page[at + 1] == hash.word1()
        && page[at + 2] == hash.word2()
        && page[at + 3] == hash.word3()
        && node(slot) != null;
  }

  private int takeSlot() {
    if (++size < slots - slots / 4) {
      do {
        next = next + 1 < slots ? next + 1 : 0;
      } while (node(next) != null);
      return next;
    }
    if ((slots & PAGE_MASK) == 0) {
      int page = slots >>> PAGE_BITS;
      if (page == hashes.length) {
        hashes = Arrays.copyOf(hashes, 2 * page);
        nodes = Arrays.copyOf(nodes, 2 * page);
      }
      hashes[page] = new long[4 << PAGE_BITS];
      nodes[page] = new Node[1 << PAGE_BITS];
    }
    return slots++;
  }
}
