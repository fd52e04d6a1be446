package dev.thunkgraph.hashing.adapters;

import dev.thunkgraph.hashing.UnencodableException;
import dev.thunkgraph.hashing.access.PrivateAccess;
import dev.thunkgraph.hashing.adapters.Adapter.Kind;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Adapters for Guava's collections. They use reflection, since Guava is no dependency. */
final class GuavaAdapters {
  static final String PACKAGE = "com.google.common.collect.";

  private GuavaAdapters() {}

  /** The adapter of the nearest superclass that has one, since most classes are hidden. */
  static @Nullable Adapter of(Class<?> type) throws ReflectiveOperationException {
    if (!type.getName().startsWith(PACKAGE)) {
      return null;
    }
    return switch (type.getName().substring(PACKAGE.length())) {
      case "ImmutableList", "ImmutableSet" -> copied(type, "copyOf", Collection.class);
      case "ImmutableMap", "ImmutableBiMap" -> copied(type, "copyOf", Map.class);
      case "ImmutableSortedSet" -> copied(type, "copyOfSorted", SortedSet.class);
      case "ImmutableSortedMap" -> copied(type, "copyOfSorted", SortedMap.class);
      case "HashBiMap" -> copied(type, "create", Map.class);
      case "ImmutableMultiset", "LinkedHashMultiset" -> multiset(type, LinkedHashMap::new);
      case "HashMultiset" -> multiset(type, HashMap::new);
      case "ImmutableListMultimap", "ImmutableSetMultimap" ->
          grouped(type, LinkedHashMap::new, false);
      case "ArrayListMultimap" -> grouped(type, HashMap::new, false);
      case "HashMultimap" -> grouped(type, HashMap::new, true);
      case "LinkedHashMultimap", "LinkedListMultimap" ->
          rows(type, "entries", Map.Entry.class, "getKey", "getValue");
      case "HashBasedTable" -> cells(type);
      case "ImmutableTable" -> orderedTable(type);
      // Its superclass's adapter would lose the comparator.
      case "ImmutableSortedMultiset" -> null;
      default -> type.isInterface() ? null : of(type.getSuperclass());
    };
  }

  private static Adapter copied(Class<?> type, String factory, Class<?> parameter)
      throws NoSuchMethodException {
    Method copy = type.getMethod(factory, parameter);
    return Adapter.of(type, kindOf(type), same -> same, members -> copy.invoke(null, members));
  }

  /** As a map from each member to its count. */
  private static Adapter multiset(Class<?> type, Supplier<Map<Object, Integer>> empty) {
    return Adapter.of(
        type,
        kindOf(type),
        multiset -> {
          Map<Object, Integer> counts = empty.get();
          ((Collection<?>) multiset).forEach(member -> counts.merge(member, 1, Integer::sum));
          return counts;
        },
        counts -> {
          Object target = begin(type);
          Method add =
              method(target, isImmutable(type) ? "addCopies" : "add", Object.class, int.class);
          for (Map.Entry<?, ?> count : ((Map<?, ?>) counts).entrySet()) {
            add.invoke(target, count.getKey(), count.getValue());
          }
          return finish(type, target);
        });
  }

  /** A multimap as a map from each key to its values. */
  private static Adapter grouped(
      Class<?> type, Supplier<Map<Object, Object>> empty, boolean isHashed)
      throws ReflectiveOperationException {
    Method asMap = sibling(type, "Multimap").getMethod("asMap");
    return Adapter.of(
        type,
        kindOf(type),
        multimap -> {
          Map<Object, Object> groups = empty.get();
          for (Map.Entry<?, ?> group : ((Map<?, ?>) asMap.invoke(multimap)).entrySet()) {
            Collection<?> values = (Collection<?>) group.getValue();
            if (values instanceof SortedSet) {
              throw new UnencodableException(
                  "a multimap that sorts its values is not a value: use a Map of SortedSets");
            }
            groups.put(group.getKey(), isHashed ? new HashSet<>(values) : values.stream().toList());
          }
          return groups;
        },
        groups -> {
          List<List<?>> rows = new ArrayList<>();
          ((Map<?, ?>) groups)
              .forEach(
                  (key, values) ->
                      ((Collection<?>) values)
                          .forEach(value -> rows.add(Arrays.asList(key, value))));
          return fromRows(type, 2, rows);
        });
  }

  /** A multimap or table as a list of the arguments of each {@code put}. */
  private static Adapter rows(Class<?> type, String lister, Class<?> row, String... getters) {
    return Adapter.of(
        type,
        kindOf(type),
        container -> {
          List<Object> rows = new ArrayList<>();
          for (Object each : (Collection<?>) method(container, lister).invoke(container)) {
            List<Object> cells = new ArrayList<>();
            for (String getter : getters) {
              cells.add(row.getMethod(getter).invoke(each));
            }
            rows.add(cells.stream().toList());
          }
          return rows;
        },
        rows -> fromRows(type, getters.length, (List<?>) rows));
  }

  private static Adapter cells(Class<?> type) throws ClassNotFoundException {
    return rows(
        type, "cellSet", sibling(type, "Table$Cell"), "getRowKey", "getColumnKey", "getValue");
  }

  /**
   * As its row keys, its column keys and its cells, since the cells need not tell the order of
   * keys.
   */
  private static Adapter orderedTable(Class<?> type) throws ReflectiveOperationException {
    Adapter cells = cells(type);
    Method rowKeys = type.getMethod("rowKeySet");
    Method columnKeys = type.getMethod("columnKeySet");
    Method explicit = sibling(type, "Ordering").getMethod("explicit", List.class);
    Adapter.Conversion keys =
        table ->
            List.of(
                ((Collection<?>) rowKeys.invoke(table)).stream().toList(),
                ((Collection<?>) columnKeys.invoke(table)).stream().toList());
    return Adapter.of(
        type,
        kindOf(type),
        table -> List.of(keys.apply(table), cells.encode(table)),
        parts -> {
          List<?> order = (List<?>) ((List<?>) parts).get(0);
          List<?> rows = (List<?>) ((List<?>) parts).get(1);
          Object table = fromRows(type, 3, rows);
          if (keys.apply(table).equals(order)) {
            return table;
          }
          Object builder = begin(type);
          method(builder, "orderRowsBy", Comparator.class)
              .invoke(builder, explicit.invoke(null, order.get(0)));
          method(builder, "orderColumnsBy", Comparator.class)
              .invoke(builder, explicit.invoke(null, order.get(1)));
          method(builder, "putAll", sibling(type, "Table")).invoke(builder, table);
          return finish(type, builder);
        });
  }

  private static Object fromRows(Class<?> type, int width, List<?> rows)
      throws ReflectiveOperationException {
    Object target = begin(type);
    Method put =
        method(target, "put", Collections.nCopies(width, Object.class).toArray(new Class<?>[0]));
    for (Object row : rows) {
      put.invoke(target, ((List<?>) row).toArray());
    }
    return finish(type, target);
  }

  private static Object begin(Class<?> type) throws ReflectiveOperationException {
    return type.getMethod(isImmutable(type) ? "builder" : "create").invoke(null);
  }

  private static Object finish(Class<?> type, Object target) throws ReflectiveOperationException {
    return isImmutable(type) ? target.getClass().getMethod("build").invoke(target) : target;
  }

  /** Some public methods are declared by a class that is not public. */
  private static Method method(Object receiver, String name, Class<?>... parameters)
      throws NoSuchMethodException {
    Method method = receiver.getClass().getMethod(name, parameters);
    PrivateAccess.open(method);
    return method;
  }

  private static boolean isImmutable(Class<?> type) {
    return type.getSimpleName().startsWith("Immutable");
  }

  private static Kind kindOf(Class<?> type) {
    return isImmutable(type) ? Kind.SHALLOW_IMMUTABLE : Kind.MUTABLE;
  }

  private static Class<?> sibling(Class<?> type, String name) throws ClassNotFoundException {
    return Class.forName(PACKAGE + name, false, type.getClassLoader());
  }
}
