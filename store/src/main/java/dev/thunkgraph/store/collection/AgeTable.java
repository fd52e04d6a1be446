package dev.thunkgraph.store.collection;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.store.content.HashNumbering;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * For a collection: the age and the size of each stored object of one kind, by its hash. An age can
 * only be lowered.
 */
final class AgeTable {
  final HashNumbering numbers;
  private char[] ages = new char[64];
  private float[] sizes = new float[64];

  AgeTable(HashNumbering numbers) {
    this.numbers = numbers;
  }

  void add(Hash hash, char age, long size) {
    int known = numbers.size();
    int number = numbers.add(hash);
    if (number == ages.length) {
      ages = Arrays.copyOf(ages, number + number / 2);
      sizes = Arrays.copyOf(sizes, ages.length);
    }
    if (number == known || age < ages[number]) {
      ages[number] = age;
    }
    sizes[number] += (float) size;
  }

  /** Returns whether the hash is in the table, and was older. */
  boolean lower(Hash hash, char age) {
    int number = numbers.find(hash);
    boolean lowered = number != HashNumbering.ABSENT && age < ages[number];
    if (lowered) {
      ages[number] = age;
    }
    return lowered;
  }

  char age(Hash hash, char ifAbsent) {
    int number = numbers.find(hash);
    return number == HashNumbering.ABSENT ? ifAbsent : ages[number];
  }

  char age(int number) {
    return ages[number];
  }

  /** The numbers of all that are in use, youngest first. */
  int[] youngestFirst() {
    return IntStream.range(0, numbers.size())
        .filter(number -> ages[number] != AgeHistogram.UNUSED)
        .mapToLong(number -> ((long) ages[number] << 32) | number)
        .sorted()
        .mapToInt(packed -> (int) packed)
        .toArray();
  }

  boolean hasOlderThan(char age) {
    return IntStream.range(0, numbers.size()).anyMatch(number -> ages[number] > age);
  }

  void addTo(AgeHistogram totals) {
    for (int number = 0; number < numbers.size(); number++) {
      totals.add(ages[number], (long) sizes[number]);
    }
  }
}
