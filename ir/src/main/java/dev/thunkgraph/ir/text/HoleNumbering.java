package dev.thunkgraph.ir.text;

import dev.thunkgraph.hashing.bytes.ByteWriter;
import java.util.Arrays;

/**
 * Numbers the distinct names of one function in the order of first occurrence. Those numbers are
 * the holes of its template.
 */
final class HoleNumbering {
  private int[] keys = new int[64];
  private int[] numbers = new int[1 << 10];
  private int count;

  void clear() {
    count = 0;
  }

  int numberOf(TokenKind kind, int name) {
    int key = kind.hole(name);
    if (key >= numbers.length) {
      numbers = Arrays.copyOf(numbers, 2 * key);
    }
    // A sparse set: a stale entry from an earlier function is one that keys does not point back to.
    int number = numbers[key];
    if (number < count && keys[number] == key) {
      return number;
    }
    if (count == keys.length) {
      keys = Arrays.copyOf(keys, 2 * count);
    }
    keys[count] = key;
    numbers[key] = count;
    return count++;
  }

  void write(ByteWriter out) {
    out.writeVarint(count);
    for (int number = 0; number < count; number++) {
      out.writeVarint(keys[number] >>> TokenKind.BITS);
    }
  }
}
