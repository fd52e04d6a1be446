package dev.thunkgraph.reactors;

import java.util.Collection;
import org.jspecify.annotations.Nullable;

/** Sets of the elements of one class, as tables in which no two collide: a test is one load. */
final class ElementSet {
  private ElementSet() {}

  static @Nullable Element[] of(Collection<Element> elements) {
    for (int size = 1; ; size *= 2) {
      @Nullable Element[] table = new Element[size];
      elements.forEach(element -> table[element.id & (table.length - 1)] = element);
      if (elements.stream().allMatch(element -> has(table, element))) {
        return table;
      }
    }
  }

  static boolean has(@Nullable Element[] set, Element element) {
    return set[element.id & (set.length - 1)] == element;
  }
}
