package dev.thunkgraph.store.records;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An in-memory map from keys to reduction records, kept in write order in primitive arrays with no
 * object for an entry. A write only appends; the hash index is brought up to date at the next
 * look-up. The caller locks.
 */
public final class ReductionBuffer {
  /** What {@link #find} gives for a key that was removed. */
  public static final byte[] REMOVED = {};

  private static final int PAGE_BITS = 12;
  private static final int PAGE_MASK = (1 << PAGE_BITS) - 1;

  /** An entry is the four words of its key, then the page, offset and length of its record. */
  private static final int WIDTH = 5;

  private static final int OFFSET_BITS = 16;
  private static final int LENGTH_BITS = 26;
  public static final int MAX_RECORD = (1 << LENGTH_BITS) - 64;
  private static final int MAX_NOTE = MAX_RECORD - 1024;

  /** It is too small for any entry, so nothing writes to it. */
  private static final long[] NO_INDEX = new long[1];

  private long[][] entries = new long[4][];
  private final List<ByteWriter> records = new ArrayList<>();
  private int recordPage;
  private int size;
  private long recordBytes;

  private @Nullable Reduction last;
  private long lastAddress;

  /**
   * Open addressing: a slot holds the low half of a key's first word, then its entry plus 1.
   * Imports and collections write keys in order, so the top half would crowd one end of the table.
   */
  private long[] index = NO_INDEX;

  private int indexed;

  public int size() {
    return size;
  }

  /** Roughly how much memory is in use. */
  public long bytes() {
    return 8L * WIDTH * size + recordBytes;
  }

  public void put(Hash key, Reduction reduction, @Nullable Hash object, long time) {
    // A result usually comes under two keys in a row, which then share one record.
    @SuppressWarnings("ReferenceEquality")
    boolean repeated = reduction == last;
    if (!repeated) {
      if (reduction.note().length > MAX_NOTE) {
        throw new IllegalArgumentException("a reduction's note must be smaller than 63 MiB");
      }
      ByteWriter page = recordPage();
      int offset = page.size();
      ReductionRecord.write(page, reduction, object, time);
      lastAddress = endRecord(page, offset);
      last = reduction;
    }
    add(key, lastAddress);
  }

  /** Adds a record as it stands, or {@link #REMOVED}. */
  public void put(Hash key, byte[] record) {
    ByteWriter page = recordPage();
    int offset = page.size();
    page.writeRaw(record, 0, record.length);
    add(key, endRecord(page, offset));
  }

  /** The latest record under a key, {@link #REMOVED}, or null if the key has no entry. */
  public byte @Nullable [] find(Hash key) {
    catchUp();
    long slot = index[slotOf(key.word0(), key.word1(), key.word2(), key.word3())];
    return slot == 0 ? null : record((int) slot - 1);
  }

  /** A copy of an entry's record, or {@link #REMOVED}. */
  public byte[] record(int entry) {
    long address = address(entry);
    int offset = offset(address);
    return length(address) == 0
        ? REMOVED
        : Arrays.copyOfRange(page(address), offset, offset + length(address));
  }

  public Hash key(int entry) {
    return new Hash(word(entry, 0), word(entry, 1), word(entry, 2), word(entry, 3));
  }

  /** One of the four words of an entry's key. */
  long word(int entry, int word) {
    return entries[entry >>> PAGE_BITS][(entry & PAGE_MASK) * WIDTH + word];
  }

  /** Where an entry's record lies. */
  long address(int entry) {
    return word(entry, 4);
  }

  byte[] page(long address) {
    return records.get((int) (address >>> (LENGTH_BITS + OFFSET_BITS))).array();
  }

  static int offset(long address) {
    return (int) (address >>> LENGTH_BITS) & ((1 << OFFSET_BITS) - 1);
  }

  /** Zero for a removal. */
  static int length(long address) {
    return (int) address & ((1 << LENGTH_BITS) - 1);
  }

  /** Empties the log, and keeps its pages for the next entries. */
  public void clear() {
    recordPage = 0;
    size = 0;
    recordBytes = 0;
    last = null;
    index = NO_INDEX;
    indexed = 0;
    records.forEach(page -> page.truncate(0));
    records.removeIf(page -> page.array().length > 2 << OFFSET_BITS);
  }

  private ByteWriter recordPage() {
    if (recordPage < records.size() && records.get(recordPage).size() >= 1 << OFFSET_BITS) {
      recordPage++;
    }
    if (recordPage == records.size()) {
      records.add(new ByteWriter((1 << OFFSET_BITS) + 2 * ReductionRecord.INLINE_SIZE));
    }
    return records.get(recordPage);
  }

  /** The address of what has been written to the page from {@code offset} on. */
  private long endRecord(ByteWriter page, int offset) {
    int length = page.size() - offset;
    recordBytes += length;
    return ((((long) recordPage << OFFSET_BITS) | offset) << LENGTH_BITS) | length;
  }

  private void add(Hash key, long address) {
    int number = size >>> PAGE_BITS;
    if (number == entries.length) {
      entries = Arrays.copyOf(entries, 2 * number);
    }
    long[] page = entries[number];
    if (page == null) {
      page = entries[number] = new long[WIDTH << PAGE_BITS];
    }
    int at = (size++ & PAGE_MASK) * WIDTH;
    page[at] = key.word0();
    page[at + 1] = key.word1();
    page[at + 2] = key.word2();
    page[at + 3] = key.word3();
    page[at + 4] = address;
  }

  private void catchUp() {
    if (size > index.length / 8 * 5) {
      growIndex();
    }
    for (; indexed < size; indexed++) {
      long first = word(indexed, 0);
      int slot = slotOf(first, word(indexed, 1), word(indexed, 2), word(indexed, 3));
      index[slot] = (first << 32) | (indexed + 1);
    }
  }

  /** The slot that holds a key, or the empty one where it belongs. */
  private int slotOf(long word0, long word1, long word2, long word3) {
    for (int at = home(word0 << 32); ; at = (at + 1) & (index.length - 1)) {
      long slot = index[at];
      int entry = (int) slot - 1;
      if (slot == 0
          || (slot >>> 32 == (word0 & 0xFFFF_FFFFL)
              && word(entry, 0) == word0
              && word(entry, 1) == word1
              && word(entry, 2) == word2
              && word(entry, 3) == word3)) {
        return at;
      }
    }
  }

  /** By the top bits, so that growing reads and writes both tables in order. */
  private int home(long slot) {
    return (int) (((slot >>> 32) * index.length) >>> 32);
  }

  private void growIndex() {
    long[] old = index;
    index = new long[Math.max(64, 4 * Integer.highestOneBit(size))];
    for (long slot : old) {
      if (slot != 0) {
        int at = home(slot);
        while (index[at] != 0) {
          at = (at + 1) & (index.length - 1);
        }
        index[at] = slot;
      }
    }
  }
}
