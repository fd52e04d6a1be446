package dev.thunkgraph.hashing;

import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * The members of a set or the entries of a map, written as they came, and then put in order: by the
 * tag of the key; then strings and numbers in their natural order, the rest by their bytes.
 */
final class Members {
  private final ByteWriter out;
  private final Object[] keys;
  private final int[] starts;
  private final int[] keyEnds;
  private int count;

  /** The first member starts where {@code out} is now. */
  Members(ByteWriter out, int size) {
    this.out = out;
    keys = new Object[size];
    starts = new int[size + 1];
    keyEnds = new int[size];
    starts[0] = out.size();
  }

  void endKey(Object key) {
    if (count == keys.length) {
      throw changed();
    }
    keys[count] = key;
    keyEnds[count] = out.size();
  }

  void endMember() {
    starts[++count] = out.size();
  }

  void requireAll() {
    if (count < keys.length) {
      throw changed();
    }
  }

  private static UnencodableException changed() {
    return new UnencodableException("a map changed while it was being encoded");
  }

  boolean areInOrder() {
    for (int member = 1; member < count; member++) {
      if (compare(member - 1, member) >= 0) {
        return false;
      }
    }
    return true;
  }

  void sort() {
    int[] order = order();
    byte[] written = Arrays.copyOfRange(out.array(), starts[0], out.size());
    out.truncate(starts[0]);
    for (int member : order) {
      out.writeRaw(written, starts[member] - starts[0], starts[member + 1] - starts[member]);
    }
  }

  /** Comparing keys misses the cache, so numbers are sorted, and keys only break their ties. */
  private int[] order() {
    int indexBits = Integer.SIZE - Integer.numberOfLeadingZeros(count);
    long[] ranks = ranks();
    for (int member = 0; member < count; member++) {
      ranks[member] = (ranks[member] >> indexBits << indexBits) | member;
    }
    Arrays.sort(ranks);
    int[] order = new int[count];
    for (int first = 0, at = 0; at < count; at++) {
      order[at] = (int) (ranks[at] & ((1L << indexBits) - 1));
      if (at + 1 == count || ranks[at + 1] >> indexBits != ranks[at] >> indexBits) {
        if (at > first) {
          breakTies(order, first, at + 1);
        }
        first = at + 1;
      }
    }
    return order;
  }

  private void breakTies(int[] order, int from, int to) {
    Integer[] tied = IntStream.range(from, to).mapToObj(at -> order[at]).toArray(Integer[]::new);
    Arrays.sort(tied, this::compare);
    for (int at = 0; at < tied.length; at++) {
      if (at > 0 && compare(tied[at - 1], tied[at]) == 0) {
        throw new UnencodableException(
            "a set or map holds the same value twice: " + keys[tied[at]]);
      }
      order[from + at] = tied[at];
    }
  }

  /** For each key, a number that is no greater than that of any later key. */
  private long[] ranks() {
    long[] ranks = new long[count];
    int tag = tagOf(0);
    if (IntStream.range(1, count).anyMatch(member -> tagOf(member) != tag)) {
      return ranks;
    }
    if (tag == Tag.INT || tag == Tag.LONG) {
      rankIntegers(ranks);
    } else if (tag == Tag.STRING) {
      rankStrings(ranks);
    }
    return ranks;
  }

  private void rankIntegers(long[] ranks) {
    long least = Long.MAX_VALUE;
    long most = Long.MIN_VALUE;
    for (int member = 0; member < count; member++) {
      ranks[member] = ((Number) keys[member]).longValue();
      least = Math.min(least, ranks[member]);
      most = Math.max(most, ranks[member]);
    }
    int spare = Long.numberOfLeadingZeros(most - least);
    for (int member = 0; member < count; member++) {
      ranks[member] = ((ranks[member] - least) << spare) ^ Long.MIN_VALUE;
    }
  }

  /** Nine ASCII characters, from the first in which any two strings differ. */
  private void rankStrings(long[] ranks) {
    String first = (String) keys[0];
    int shared = first.length();
    for (int member = 1; member < count && shared > 0; member++) {
      String key = (String) keys[member];
      int limit = Math.min(shared, key.length());
      shared = 0;
      while (shared < limit && key.charAt(shared) == first.charAt(shared)) {
        shared++;
      }
    }
    for (int member = 0; member < count; member++) {
      String key = (String) keys[member];
      for (int at = shared, shift = 56; shift >= 0 && at < key.length(); at++, shift -= 7) {
        ranks[member] |= (long) Math.min(key.charAt(at), 127) << shift;
        if (key.charAt(at) >= 127) {
          break;
        }
      }
    }
  }

  private int tagOf(int member) {
    return out.array()[starts[member]];
  }

  @SuppressWarnings("unchecked") // One tag means one class.
  private int compare(int left, int right) {
    int tag = tagOf(left);
    return tag == tagOf(right) && tag <= Tag.BIG_INTEGER
        ? ((Comparable<Object>) keys[left]).compareTo(keys[right])
        : Arrays.compareUnsigned(
            out.array(), starts[left], keyEnds[left], out.array(), starts[right], keyEnds[right]);
  }
}
