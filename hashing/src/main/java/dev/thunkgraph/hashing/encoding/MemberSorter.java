package dev.thunkgraph.hashing.encoding;

import dev.thunkgraph.hashing.UnencodableException;
import dev.thunkgraph.hashing.bytes.ByteReader;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import dev.thunkgraph.hashing.bytes.RadixSort;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Puts the encoded members of a set, or entries of a map, in canonical order if the container has
 * no order of its own. Keys sort by their tag. Within a tag, strings, numbers and enum constants
 * have their natural order, and the rest sort by their bytes.
 */
final class MemberSorter {
  /** Fewer members than these are sorted by comparing them. */
  private static final int FEWEST_TO_RANK = 12;

  /** Keys that still tie after so many rankings are compared, which bounds the stack. */
  private static final int MOST_RANKINGS = 32;

  private final ByteWriter out;
  private final @Nullable Object[] keys;
  private final int[] starts;
  private final int[] keyEnds;
  private final boolean sorts;
  private int count;

  /** The members in their new order; null if that is the order in which they came. */
  private int @Nullable [] sorted;

  /** The first member starts where {@code out} is now. */
  MemberSorter(ByteWriter out, int size, boolean sorts) {
    this.sorts = sorts;
    this.out = out;
    keys = new Object[size];
    starts = new int[size + 1];
    keyEnds = new int[size];
    starts[0] = out.size();
  }

  void endKey(@Nullable Object key) {
    if (count == keys.length) {
      throw changed();
    }
    keys[count] = key;
    keyEnds[count] = out.size();
  }

  void endMember() {
    starts[++count] = out.size();
    out.foresee(starts[0], count, keys.length);
  }

  void finish() {
    if (count < keys.length) {
      throw changed();
    }
    if (sorts && !areInOrder()) {
      sort();
    }
  }

  /** Some items, one for each member as it came, in the order that {@link #finish} chose. */
  @Nullable Object[] arrange(@Nullable Object[] items) {
    int[] order = sorted;
    if (order == null) {
      return items;
    }
    @Nullable Object[] arranged = new Object[items.length];
    Arrays.setAll(arranged, at -> items[order[at]]);
    return arranged;
  }

  private static UnencodableException changed() {
    return new UnencodableException("a map changed while it was being encoded");
  }

  private boolean areInOrder() {
    for (int member = 1; member < count; member++) {
      if (compare(member - 1, member) >= 0) {
        return false;
      }
    }
    return true;
  }

  private void sort() {
    int[] order = new int[count];
    Arrays.setAll(order, member -> member);
    sort(order, 0, count, MOST_RANKINGS);
    sorted = order;
    // Scattered writes overlap in time, and scattered reads would not.
    int[] places = new int[count];
    for (int at = 0, place = starts[0]; at < count; at++) {
      places[order[at]] = place;
      place += starts[order[at] + 1] - starts[order[at]];
    }
    byte[] written = Arrays.copyOfRange(out.array(), starts[0], out.size());
    for (int member = 0; member < count; member++) {
      int length = starts[member + 1] - starts[member];
      System.arraycopy(written, starts[member] - starts[0], out.array(), places[member], length);
    }
  }

  /**
   * Comparing keys misses the cache, so numbers that are made of their bytes are sorted, and again
   * for each group that those leave tied.
   */
  private void sort(int[] order, int from, int to, int rankings) {
    if (to - from < FEWEST_TO_RANK || rankings == 0) {
      sortByComparing(order, from, to);
      return;
    }
    int low = Math.max(RadixSort.IGNORED_BITS, Integer.SIZE - Integer.numberOfLeadingZeros(count));
    long[] ranks = ranks(Arrays.copyOfRange(order, from, to));
    for (int at = 0; at < ranks.length; at++) {
      ranks[at] = (ranks[at] >> low << low) | order[from + at];
    }
    RadixSort.sort(ranks);
    for (int first = 0, at = 0; at < ranks.length; at++) {
      order[from + at] = (int) (ranks[at] & ((1L << low) - 1));
      if (at + 1 == ranks.length || ranks[at + 1] >> low != ranks[at] >> low) {
        if (at > first) {
          sort(order, from + first, from + at + 1, at + 1 - first < to - from ? rankings - 1 : 0);
        }
        first = at + 1;
      }
    }
  }

  private void sortByComparing(int[] order, int from, int to) {
    Integer[] members = new Integer[to - from];
    Arrays.setAll(members, at -> order[from + at]);
    Arrays.sort(members, this::compare);
    for (int at = 0; at < members.length; at++) {
      if (at > 0 && compare(members[at - 1], members[at]) == 0) {
        throw new UnencodableException(
            "a set or map holds the same value twice: " + keys[members[at]]);
      }
      order[from + at] = members[at];
    }
  }

  /** For each key, a number that is no greater than that of any later key. */
  private long[] ranks(int[] members) {
    long[] ranks = new long[members.length];
    int tag = tagOf(members[0]);
    if (Arrays.stream(members).anyMatch(member -> tagOf(member) != tag)) {
      Arrays.setAll(ranks, at -> (long) tagOf(members[at]) << Integer.SIZE);
    } else if (tag >= TypeTag.BYTE && tag <= TypeTag.LONG) {
      rankIntegers(members, ranks);
    } else if (tag == TypeTag.STRING
        || (tag > TypeTag.BIG_INTEGER && tag != TypeTag.ENUM && tag != TypeTag.SHAPES)) {
      rankBytes(members, tag == TypeTag.STRING, ranks);
    }
    return ranks;
  }

  private void rankIntegers(int[] members, long[] ranks) {
    long least = Long.MAX_VALUE;
    long most = Long.MIN_VALUE;
    for (int at = 0; at < members.length; at++) {
      ranks[at] = afterTag(members[at]).readSigned();
      least = Math.min(least, ranks[at]);
      most = Math.max(most, ranks[at]);
    }
    int spare = Long.numberOfLeadingZeros(most - least);
    for (int at = 0; at < members.length; at++) {
      ranks[at] = ((ranks[at] - least) << spare) ^ Long.MIN_VALUE;
    }
  }

  /** Six bytes, from the first in which any two keys differ. */
  private void rankBytes(int[] members, boolean areStrings, long[] ranks) {
    byte[] bytes = out.array();
    int first = contentOf(members[0], areStrings);
    int shared = keyEnds[members[0]] - first;
    for (int at = 1; at < members.length && shared > 0; at++) {
      int start = contentOf(members[at], areStrings);
      int end = Math.min(keyEnds[members[at]], start + shared);
      int same = Arrays.mismatch(bytes, first, first + shared, bytes, start, end);
      shared = same < 0 ? shared : same;
    }
    for (int at = 0; at < members.length; at++) {
      int next = contentOf(members[at], areStrings) + shared;
      long rank = 0;
      for (int shift = 56; shift >= 16 && next < keyEnds[members[at]]; shift -= Byte.SIZE) {
        int unit = bytes[next++] & 0xFF;
        // Strings compare as UTF-16, in which U+E000 to U+FFFF come after the surrogate pairs.
        rank |= (long) (areStrings && (unit | 1) == 0xEF ? unit + 0x10 : unit) << shift;
      }
      ranks[at] = rank ^ Long.MIN_VALUE;
    }
  }

  /** Where the bytes start by which a key is ordered among those of its tag. */
  private int contentOf(int member, boolean isString) {
    return isString ? keyEnds[member] - afterTag(member).readCount() : starts[member];
  }

  private ByteReader afterTag(int member) {
    return new ByteReader(out.array(), starts[member] + 1, keyEnds[member] - starts[member] - 1);
  }

  private int tagOf(int member) {
    return out.array()[starts[member]];
  }

  @SuppressWarnings({"unchecked", "NullAway"}) // One tag means one class.
  private int compare(int left, int right) {
    int tag = tagOf(left);
    if (keys[left] instanceof Enum<?> one && keys[right] instanceof Enum<?> other) {
      Class<?> type = one.getDeclaringClass();
      return type == other.getDeclaringClass()
          ? ((Comparable<Object>) keys[left]).compareTo(other)
          : type.getName().compareTo(other.getDeclaringClass().getName());
    }
    return tag == tagOf(right) && tag != TypeTag.NULL && tag <= TypeTag.BIG_INTEGER
        ? ((Comparable<Object>) keys[left]).compareTo(keys[right])
        : Arrays.compareUnsigned(
            out.array(), starts[left], keyEnds[left], out.array(), starts[right], keyEnds[right]);
  }
}
