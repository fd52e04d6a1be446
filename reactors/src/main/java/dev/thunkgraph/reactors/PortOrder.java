package dev.thunkgraph.reactors;

import com.google.common.primitives.Ints;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The order in which a parent comes to know the inputs of a child within a tag. Each input channel
 * has a level. An output is final at the highest level among the inputs that it depends on, or 0.
 */
public final class PortOrder {
  /** The highest level that an input can have. */
  public static final int MAX_LEVEL = (1 << 17) - 2;

  private final int[] levels;
  private final int last;

  private PortOrder(int[] levels) {
    this.levels = levels;
    int highest = 0;
    for (int level : levels) {
      if (level < 0 || level > MAX_LEVEL) {
        throw new IllegalArgumentException("a level is from 0 to " + MAX_LEVEL);
      }
      highest = Math.max(highest, level);
    }
    this.last = highest;
  }

  /** The order with these levels, one for each input channel. */
  public static PortOrder of(List<Integer> levels) {
    return new PortOrder(Ints.toArray(levels));
  }

  public List<Integer> levels() {
    return Arrays.stream(levels).boxed().toList();
  }

  public int levelOf(int input) {
    return levels[input];
  }

  /** The level that ends a tag. */
  public int last() {
    return last;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof PortOrder order && Arrays.equals(levels, order.levels);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(levels);
  }

  @Override
  public String toString() {
    return Arrays.toString(levels);
  }
}
