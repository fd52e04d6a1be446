package dev.thunkgraph.graph.history.index;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A growable table of ints with a fixed number of columns, all 0 at first. It grows a page at a
 * time, so it never holds two copies of itself. Row 0 is never added, so that 0 can stand for none.
 */
public final class IntTable {
  private static final int PAGE_BITS = 10;
  private static final int PAGE_MASK = (1 << PAGE_BITS) - 1;

  private final int width;
  private int[] @Nullable [] pages = new int[4][];
  private int last;

  public IntTable(int width) {
    this.width = width;
  }

  public int add() {
    return ++last;
  }

  /** The row that was added last, which is also how many were. */
  int last() {
    return last;
  }

  public int get(int row, int column) {
    int number = row >>> PAGE_BITS;
    int[] page = number < pages.length ? pages[number] : null;
    return page == null ? 0 : page[(row & PAGE_MASK) * width + column];
  }

  public void set(int row, int column, int value) {
    int number = row >>> PAGE_BITS;
    int[] page = number < pages.length ? pages[number] : null;
    (page != null ? page : newPage(number))[(row & PAGE_MASK) * width + column] = value;
  }

  /** A long takes two columns. */
  public long getLong(int row, int column) {
    int number = row >>> PAGE_BITS;
    int[] page = number < pages.length ? pages[number] : null;
    int at = (row & PAGE_MASK) * width + column;
    return page == null ? 0 : (long) page[at] << 32 | Integer.toUnsignedLong(page[at + 1]);
  }

  public void setLong(int row, int column, long value) {
    set(row, column, (int) (value >>> 32));
    set(row, column + 1, (int) value);
  }

  private int[] newPage(int number) {
    if (number >= pages.length) {
      pages = Arrays.copyOf(pages, 2 * number);
    }
    int[] page = new int[width << PAGE_BITS];
    pages[number] = page;
    return page;
  }
}
