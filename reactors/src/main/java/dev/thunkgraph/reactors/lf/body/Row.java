package dev.thunkgraph.reactors.lf.body;

import java.util.Iterator;
import java.util.NoSuchElementException;

/**
 * An indexed sequence that a body can loop over: the channels of a multiport, or the members of a
 * bank.
 */
public interface Row<E> extends Iterable<E> {
  int width();

  E get(int index);

  @Override
  default Iterator<E> iterator() {
    return new Iterator<>() {
      private int next;

      @Override
      public boolean hasNext() {
        return next < width();
      }

      @Override
      public E next() {
        if (!hasNext()) {
          throw new NoSuchElementException();
        }
        return get(next++);
      }
    };
  }

  /** Returns the index if it is in range, and throws otherwise. */
  static int check(int index, Row<?> row) {
    if (index < 0 || index >= row.width()) {
      throw new IndexOutOfBoundsException(
          row + " has a width of " + row.width() + ", so it has no index " + index);
    }
    return index;
  }
}
