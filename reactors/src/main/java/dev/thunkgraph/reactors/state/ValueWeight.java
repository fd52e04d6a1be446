package dev.thunkgraph.reactors.state;

import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.BitSet;
import java.util.Collection;
import java.util.Iterator;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Estimates what it would cost to encode some objects, and gives up once that passes a limit. The
 * unit is about a byte of a primitive array.
 */
public final class ValueWeight {
  private static final int OBJECT = 32;
  private static final int MAX_DEPTH = 100;

  private final long limit;
  private long weight;
  private boolean isImmutable = true;
  private boolean isFamiliar = true;
  private boolean freezesExactly = true;

  public ValueWeight(long limit) {
    this.limit = limit;
  }

  /** Adds an object, and returns whether all that it has been given are within the limit. */
  public boolean add(@Nullable Object object) {
    visit(object, 0);
    return weight <= limit;
  }

  public long weight() {
    return weight;
  }

  public boolean isImmutable() {
    return isImmutable;
  }

  /** Whether it has met only types that are known to be values or to freeze. */
  public boolean isFamiliar() {
    return isFamiliar;
  }

  /** Whether a thawed copy would behave as the objects do, in the order of its items too. */
  public boolean freezesExactly() {
    return freezesExactly;
  }

  private void visit(@Nullable Object object, int depth) {
    weight += depth > MAX_DEPTH ? limit + 1 : OBJECT;
    if (object == null || weight > limit) {
      return;
    }
    if (object instanceof CharSequence text) {
      weight += text.length();
      isImmutable &= object instanceof String;
      isFamiliar &= object instanceof String || object instanceof StringBuilder;
    } else if (object instanceof BigInteger number) {
      weight += number.bitLength() / Byte.SIZE;
    } else if (object instanceof BitSet bits) {
      weight += bits.length() / Byte.SIZE;
      isImmutable = false;
    } else if (object.getClass().isArray() && !(object instanceof Object[])) {
      weight += (object instanceof byte[] ? 1L : Long.BYTES) * Array.getLength(object);
      isImmutable = false;
    } else if (object instanceof Collection || object instanceof Map) {
      visitContainer(object, depth);
    } else if (object instanceof Object[]
        || object instanceof Record
        || object instanceof Optional) {
      isImmutable &= !(object instanceof Object[]);
      visitItems(object, depth);
    } else if (!isPlainValue(object)) {
      isFamiliar = false;
    }
  }

  private void visitContainer(Object container, int depth) {
    if (!MutableValues.isContainer(container.getClass())) {
      // Walking a collection of the user's would run their code.
      isFamiliar = false;
      return;
    }
    isImmutable &= MutableValues.isImmutableContainer(container.getClass());
    Collection<?> keys =
        container instanceof Map<?, ?> map ? map.keySet() : (Collection<?>) container;
    if (keys.size() > (limit - weight) / OBJECT) {
      weight = limit + 1;
      return;
    }
    freezesExactly &= MutableValues.freezesExactly(container);
    visitItems(container, depth);
  }

  private void visitItems(Object object, int depth) {
    for (Iterator<?> items = MutableValues.itemsOf(object).iterator();
        weight <= limit && items.hasNext(); ) {
      visit(items.next(), depth + 1);
    }
  }

  private static boolean isPlainValue(Object object) {
    return MutableValues.isScalar(object)
        || object instanceof Float
        || object instanceof Short
        || object instanceof Byte
        || object instanceof Character
        || object instanceof Enum
        || object instanceof BigDecimal
        || object instanceof UUID
        || object.getClass().getPackageName().equals("java.time");
  }
}
