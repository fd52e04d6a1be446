package dev.thunkgraph.hashing.encoding;

import dev.thunkgraph.hashing.UnencodableException;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.Spliterator;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** What the order of a set or a map means, and so what its encoding has to keep. */
sealed interface KeyOrder {
  enum Plain implements KeyOrder {
    /** It promises no order, or that of its enum. The encoding sorts it. */
    CANONICAL,
    /** It iterates in an order of its own. */
    AS_ITERATED
  }

  /** It orders and finds its keys by a comparator, or by their own if that is null. */
  record Sorted(@Nullable Comparator<?> comparator) implements KeyOrder {}

  /**
   * The order of a {@link Set} or a {@link Map}.
   *
   * @throws UnencodableException if it finds keys in a way that a copy would not
   */
  static KeyOrder of(Object container) {
    Class<?> type = container.getClass();
    if (type == HashMap.class || type == HashSet.class) {
      return Plain.CANONICAL;
    }
    if (type == LinkedHashMap.class
        || type == LinkedHashSet.class
        || type == DecodedMap.class
        || type == DecodedSet.class) {
      return Plain.AS_ITERATED;
    }
    if (container instanceof EnumSet || container instanceof EnumMap) {
      return Plain.CANONICAL;
    }
    if (container instanceof SortedMap<?, ?> map) {
      return new Sorted(map.comparator());
    }
    if (container instanceof SortedSet<?> set) {
      return new Sorted(set.comparator());
    }
    return ofOther(container);
  }

  private static KeyOrder ofOther(Object container) {
    Set<?> keys = container instanceof Map<?, ?> map ? map.keySet() : (Set<?>) container;
    Spliterator<?> order = keys.spliterator();
    if (order.hasCharacteristics(Spliterator.SORTED)) {
      return new Sorted(order.getComparator());
    }
    Class<?> source = order.getClass().getNestHost();
    if (source == IdentityHashMap.class) {
      throw new UnencodableException(
          "a set or map that finds its keys by identity is not a value: use a List of records");
    }
    // A view says nothing of a descending map's comparator, or of a class that is not the JDK's.
    Object backing = CollectionViews.backing(container);
    if (backing != null) {
      return of(backing);
    }
    if (!isOfJdk(container)) {
      refuseIfCaseInsensitive(container, keys);
      refuseIfLookUpIsOverridden(container);
      return source == HashMap.class ? Plain.CANONICAL : Plain.AS_ITERATED;
    }
    // A set that is copied on writing keeps its order, and says only that it is immutable.
    return order.hasCharacteristics(Spliterator.ORDERED)
            || order.hasCharacteristics(Spliterator.IMMUTABLE)
        ? Plain.AS_ITERATED
        : Plain.CANONICAL;
  }

  private static boolean isOfJdk(Object container) {
    return container.getClass().getClassLoader() == null;
  }

  /** A subclass that does so gives defaults, or changes the key that it is asked for. */
  private static void refuseIfLookUpIsOverridden(Object container) {
    if (!(container instanceof HashMap || container instanceof ConcurrentHashMap)) {
      return;
    }
    try {
      Class<?> owner = container.getClass().getMethod("get", Object.class).getDeclaringClass();
      if (owner.getClassLoader() != null) {
        throw new UnencodableException(
            owner.getName()
                + " overrides get, and a value would find only the entries: copy it into a"
                + " LinkedHashMap if that will do");
      }
    } catch (NoSuchMethodException e) {
      throw new LinkageError("every map has get", e);
    }
  }

  /** Such maps are common for HTTP headers, and no interface tells of them. */
  private static void refuseIfCaseInsensitive(Object container, Set<?> keys) {
    for (Object key : keys) {
      if (!(key instanceof String text)) {
        return;
      }
      String upper = text.toUpperCase(Locale.ROOT);
      String other = upper.equals(text) ? text.toLowerCase(Locale.ROOT) : upper;
      if (!other.equals(text)) {
        boolean finds =
            container instanceof Map<?, ?> map ? map.containsKey(other) : keys.contains(other);
        if (finds && keys.stream().noneMatch(other::equals)) {
          throw new UnencodableException(
              container.getClass().getName()
                  + " ignores the case of its keys, and a value would not: copy it into a TreeMap"
                  + " or TreeSet with String.CASE_INSENSITIVE_ORDER");
        }
        return;
      }
    }
  }
}
