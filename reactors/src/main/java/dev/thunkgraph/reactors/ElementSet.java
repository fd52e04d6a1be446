package dev.thunkgraph.reactors;

import java.util.Collection;
import org.jspecify.annotations.Nullable;

/**
 * A set of the elements of one class, as a hash table with no collisions, so that a membership test
 * is one array load. {@link Context} uses it to check each access against the reaction's
 * declarations.
 */
final class ElementSet {
  private ElementSet() {}

  static @Nullable Element[] of(Collection<Element> elements) {
    for (int size = 1; ; size *= 2) {
      @Nullable Element[] table = new Element[size];
      boolean collides = false;
      for (Element element : elements) {
        int at = element.id & (size - 1);
        collides |= table[at] != null && table[at] != element;
        table[at] = element;
      }
      if (!collides) {
        return table;
      }
    }
  }

  static boolean has(@Nullable Element[] set, Element element) {
    return set[element.id & (set.length - 1)] == element;
  }
}
