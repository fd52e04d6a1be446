package dev.thunkgraph.reactors.state;

import com.google.common.collect.Sets;
import java.lang.reflect.Array;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A copy of the content of a state object, taken before a mutation's body gets the object. If the
 * mutation is refused, {@link #restore} undoes its changes in place.
 */
public final class StateBackup {
  /**
   * Every run of the mutation makes the copy, so without a limit a growing object would cost
   * quadratic time.
   */
  static final int MOST_ITEMS = 1000;

  /**
   * The steps that restore it. Items come before their containers, since a set hashes its items.
   */
  private final ArrayDeque<Runnable> undoing = new ArrayDeque<>(4);

  private long items;

  public StateBackup(Object object) {
    Set<Object> seen = Sets.newIdentityHashSet();
    ArrayDeque<Object> pending = new ArrayDeque<>(List.of(object));
    for (Object next; (next = pending.poll()) != null; ) {
      items += sizeOf(next);
      if (items > MOST_ITEMS) {
        return;
      }
      for (Object part : seen.add(next) ? save(next) : List.of()) {
        if (part != null && !MutableValues.isScalar(part)) {
          pending.add(part);
        }
      }
    }
  }

  private static int sizeOf(Object object) {
    if (object instanceof Collection<?> collection) {
      return collection.size();
    }
    if (object instanceof Map<?, ?> map) {
      return map.size();
    }
    if (object instanceof BitSet bits) {
      return bits.length() / Long.SIZE;
    }
    if (object instanceof StringBuilder text) {
      return text.length();
    }
    return object.getClass().isArray() ? Array.getLength(object) : 1;
  }

  /** Notes how to restore one object, and returns the objects that it holds. */
  private List<?> save(Object object) {
    List<@Nullable Object> parts = new ArrayList<>(MutableValues.itemsOf(object));
    if (MutableValues.isMutable(object) || object instanceof Collection || object instanceof Map) {
      Consumer<Object> content = contentOf(object, parts);
      undoing.push(() -> content.accept(object));
    } else if (parts.isEmpty()) {
      // An immutable value needs no restoring. Anything else is opaque, and this throws the reason.
      undoing.push(() -> MutableValues.requireImmutable(object));
    }
    return parts;
  }

  /** What gives an object of the same class, and length, all that this one holds now. */
  @SuppressWarnings("SuspiciousSystemArraycopy")
  static Consumer<Object> contentOf(Object object, List<@Nullable Object> parts) {
    if (object.getClass().isArray()) {
      int length = Array.getLength(object);
      Object copy = Array.newInstance(object.getClass().getComponentType(), length);
      System.arraycopy(object, 0, copy, 0, length);
      return array -> System.arraycopy(copy, 0, array, 0, length);
    }
    if (HashTables.isTable(object)) {
      int[] layout = HashTables.layoutOf(object);
      return table -> HashTables.refill(table, layout, parts);
    }
    if (object instanceof StringBuilder) {
      return text ->
          ((StringBuilder) text).replace(0, Integer.MAX_VALUE, String.valueOf(parts.get(0)));
    }
    if (object instanceof BitSet original) {
      BitSet copy = (BitSet) original.clone();
      return bits -> {
        ((BitSet) bits).clear();
        ((BitSet) bits).or(copy);
      };
    }
    return container -> refill(container, parts);
  }

  private static void refill(Object container, List<@Nullable Object> items) {
    Object[] now = MutableValues.itemsOf(container).toArray();
    if (Arrays.equals(now, items.toArray(), (a, b) -> a == b ? 0 : 1)) {
      return;
    }
    try {
      MutableValues.refill(container, items);
    } catch (UnsupportedOperationException e) {
      throw new IllegalArgumentException(
          "a " + container.getClass().getName() + " cannot be refilled", e);
    }
  }

  /**
   * Restores the content of the object and of every object within it.
   *
   * @throws IllegalArgumentException with the reason, if that cannot be done
   */
  public void restore() {
    if (items > MOST_ITEMS) {
      throw new IllegalArgumentException("it has more than " + MOST_ITEMS + " items");
    }
    undoing.forEach(Runnable::run);
  }
}
