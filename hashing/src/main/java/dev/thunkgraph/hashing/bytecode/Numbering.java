package dev.thunkgraph.hashing.bytecode;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * An insertion-ordered set that gives each item its index. It serves as a work list, and lets a
 * hash refer to items by position and not by name.
 */
public final class Numbering<T> {
  private final Map<T, Integer> numbers = new HashMap<>();
  private final List<T> items = new ArrayList<>();

  public int numberOf(T item) {
    Integer number = numbers.putIfAbsent(item, items.size());
    if (number != null) {
      return number;
    }
    items.add(item);
    return items.size() - 1;
  }

  public boolean contains(T item) {
    return numbers.containsKey(item);
  }

  public void add(T item) {
    numberOf(item);
  }

  public void addAll(Collection<? extends T> more) {
    for (T item : more) {
      numberOf(item);
    }
  }

  /** A live list, which grows as more are met. */
  public List<T> items() {
    return items;
  }
}
