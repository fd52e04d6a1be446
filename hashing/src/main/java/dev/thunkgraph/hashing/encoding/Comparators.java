package dev.thunkgraph.hashing.encoding;

import dev.thunkgraph.hashing.MalformedDataException;
import dev.thunkgraph.hashing.UnencodableException;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import java.util.Collections;
import java.util.Comparator;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Encodes the comparator of a sorted set or map, as one byte and at times a value after it. */
final class Comparators {
  private static final int NONE = 0;
  private static final int NATURAL = 1;
  private static final int CASE_INSENSITIVE = 2;

  /** A record or an enum constant follows. Its code is in a key as that of any value is. */
  private static final int VALUE = 3;

  /** Is added to one of the three above. */
  private static final int REVERSED = 4;

  private static final Class<?> REVERSING = String.CASE_INSENSITIVE_ORDER.reversed().getClass();
  private static final String GUAVA = "com.google.common.collect.";

  private Comparators() {}

  @SuppressWarnings("ReferenceEquality") // There is one of each.
  static void write(@Nullable Comparator<?> comparator, ByteWriter out, Consumer<Object> values) {
    if (comparator == null) {
      out.writeByte(NONE);
      return;
    }
    int reversed = comparator.getClass() == REVERSING ? REVERSED : 0;
    Object plain = reversed == 0 ? comparator : comparator.reversed();
    String name = plain.getClass().getName();
    if (plain == Comparator.naturalOrder() || name.equals(GUAVA + "NaturalOrdering")) {
      out.writeByte(NATURAL | reversed);
    } else if (plain == Comparator.reverseOrder()
        || name.equals(GUAVA + "ReverseNaturalOrdering")) {
      out.writeByte(NATURAL | (reversed ^ REVERSED));
    } else if (plain == String.CASE_INSENSITIVE_ORDER) {
      out.writeByte(CASE_INSENSITIVE | reversed);
    } else if (plain instanceof Record || plain instanceof Enum) {
      out.writeByte(VALUE | reversed);
      try {
        values.accept(plain);
      } catch (UnencodableException e) {
        throw e.within("the comparator");
      }
    } else {
      throw new UnencodableException(
          "the comparator of a sorted set or map is "
              + (plain.getClass().isSynthetic() ? "a lambda" : "a " + name)
              + ", which is not a value: write it as a record or an enum that implements"
              + " Comparator");
    }
  }

  static boolean hasValue(int kind) {
    return (kind & ~REVERSED) == VALUE;
  }

  /**
   * The comparator that begins with the byte {@code kind}.
   *
   * @return null for the keys' own order, and for a value that is no comparator, as a view is not
   */
  static @Nullable Comparator<?> read(int kind, Supplier<Object> values) {
    if (kind == NONE) {
      return null;
    }
    Comparator<?> plain =
        switch (kind & ~REVERSED) {
          case NATURAL -> Comparator.<String>naturalOrder();
          case CASE_INSENSITIVE -> String.CASE_INSENSITIVE_ORDER;
          case VALUE -> values.get() instanceof Comparator<?> own ? own : null;
          default -> throw new MalformedDataException("a comparator has the unknown kind " + kind);
        };
    return plain == null || (kind & REVERSED) == 0 ? plain : Collections.reverseOrder(plain);
  }
}
