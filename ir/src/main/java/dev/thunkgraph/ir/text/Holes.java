package dev.thunkgraph.ir.text;

import dev.thunkgraph.hashing.ByteWriter;
import java.util.Arrays;

/** Numbers the names of one function as they come. */
final class Holes {
  private int[] keys = new int[64];
  private int[] numbers = new int[1 << 10];
  private int count;

  void clear() {
    count = 0;
  }

  int numberOf(Kind kind, int name) {
    int key = kind.hole(name);
    if (key >= numbers.length) {
      numbers = Arrays.copyOf(numbers, 2 * key);
    }
    // What an earlier function left behind is told by its not pointing back.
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
      out.writeVarint(keys[number] >>> Kind.BITS);
    }
  }
}
