package dev.thunkgraph.store.content;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.store.Item;
import dev.thunkgraph.store.records.RecordKey;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Gives each distinct hash a number, counting from 0, in flat arrays with no object for each.
 * Hashes that are added in sorted order, as a scan gives them, are found by binary search and need
 * no hash table.
 */
public final class HashNumbering {
  public static final int ABSENT = -1;

  private static final int PAGE_BITS = 12;
  private static final int PAGE_MASK = (1 << PAGE_BITS) - 1;

  /** Of those that came in order, about this many share a bucket. */
  private static final int IN_A_BUCKET = 4;

  private final int width;
  private final List<long[]> pages = new ArrayList<>();

  /** How many came in the order of their first words, before any was out of order or was sought. */
  private int ordered;

  /** For each range of first words, the first of those numbers; null while more may join them. */
  private int @Nullable [] buckets;

  /** Of the rest, by open addressing: a slot holds a number plus 1. */
  private int[] slots = new int[64];

  private int size;

  private HashNumbering(int width) {
    this.width = width;
  }

  public static HashNumbering exact() {
    return new HashNumbering(4);
  }

  /** Takes hashes with the same first 64 bits for one, in a quarter of the memory. */
  public static HashNumbering byFirstWord() {
    return new HashNumbering(1);
  }

  public int size() {
    return size;
  }

  public int find(Hash hash) {
    if (isNextInOrder(hash)) {
      return ABSENT;
    }
    int number = findOrdered(hash);
    return number != ABSENT ? number : slots[slotOf(hash)] - 1;
  }

  /** The number of the hash, which is the former {@link #size} if it is new. */
  public int add(Hash hash) {
    int number = find(hash);
    if (number != ABSENT) {
      return number;
    }
    if ((size & PAGE_MASK) == 0) {
      pages.add(new long[width << PAGE_BITS]);
    }
    long[] page = pages.get(size >>> PAGE_BITS);
    int at = (size & PAGE_MASK) * width;
    page[at] = hash.word0();
    if (width > 1) {
      page[at + 1] = hash.word1();
      page[at + 2] = hash.word2();
      page[at + 3] = hash.word3();
    }
    if (buckets == null) {
      ordered = ++size;
    } else {
      slots[slotOf(hash)] = ++size;
      if (size - ordered > slots.length / 3 * 2) {
        grow();
      }
    }
    return size - 1;
  }

  /** Returns whether the item was new. Items of different kinds are different. */
  public boolean add(Item item) {
    int before = size;
    return add(mixed(item)) == before;
  }

  public boolean contains(Item item) {
    return find(mixed(item)) != ABSENT;
  }

  /** Only for {@link #exact} numbers. */
  public Hash hash(int number) {
    return new Hash(word(number, 0), word(number, 1), word(number, 2), word(number, 3));
  }

  private static Hash mixed(Item item) {
    Hash hash = item.hash();
    return new Hash(
        hash.word0() ^ RecordKey.prefix(item.kind()), hash.word1(), hash.word2(), hash.word3());
  }

  private long word(int number, int word) {
    return pages.get(number >>> PAGE_BITS)[(number & PAGE_MASK) * width + word];
  }

  private boolean isAt(int number, Hash hash) {
    return word(number, 0) == hash.word0() && (width == 1 || hash(number).equals(hash));
  }

  private boolean isNextInOrder(Hash hash) {
    return buckets == null
        && (size == 0 || Long.compareUnsigned(word(size - 1, 0), hash.word0()) < 0);
  }

  private int findOrdered(Hash hash) {
    if (isAt(ordered - 1, hash)) {
      return ordered - 1;
    }
    int[] starts = buckets != null ? buckets : makeBuckets();
    int bucket = bucketOf(hash.word0(), starts.length - 1);
    for (int low = starts[bucket], high = starts[bucket + 1]; low < high; ) {
      int middle = (low + high) >>> 1;
      int order = Long.compareUnsigned(word(middle, 0), hash.word0());
      if (order == 0) {
        return isAt(middle, hash) ? middle : ABSENT;
      }
      low = order < 0 ? middle + 1 : low;
      high = order < 0 ? high : middle;
    }
    return ABSENT;
  }

  private int[] makeBuckets() {
    int count = 1 + ordered / IN_A_BUCKET;
    int[] starts = new int[count + 1];
    for (int number = 0; number < ordered; number++) {
      starts[bucketOf(word(number, 0), count) + 1]++;
    }
    for (int bucket = 0; bucket < count; bucket++) {
      starts[bucket + 1] += starts[bucket];
    }
    buckets = starts;
    return starts;
  }

  private static int bucketOf(long word, int count) {
    return (int) (((word >>> Integer.SIZE) * count) >>> Integer.SIZE);
  }

  /** Hashes often come in order, so their top bits would crowd one end of the table. */
  private int slotOf(Hash hash) {
    for (int at = (int) hash.word0(); ; at++) {
      int slot = at & (slots.length - 1);
      int number = slots[slot] - 1;
      if (number == ABSENT || isAt(number, hash)) {
        return slot;
      }
    }
  }

  private void grow() {
    slots = new int[Math.multiplyExact(2, slots.length)];
    for (int number = ordered; number < size; number++) {
      int at = (int) word(number, 0);
      while (slots[at & (slots.length - 1)] != 0) {
        at++;
      }
      slots[at & (slots.length - 1)] = number + 1;
    }
  }
}
