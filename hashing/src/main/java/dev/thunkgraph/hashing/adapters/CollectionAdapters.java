package dev.thunkgraph.hashing.adapters;

import dev.thunkgraph.hashing.UnencodableException;
import dev.thunkgraph.hashing.access.PrivateAccess;
import dev.thunkgraph.hashing.adapters.Adapter.Kind;
import java.lang.reflect.Array;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.Vector;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Adapters that bring back an array of objects, or a collection of the JDK, as its own class. */
@SuppressWarnings({"unchecked", "JdkObsolete"})
final class CollectionAdapters {
  private static final String UNMODIFIABLE = "java.util.Collections$Unmodifiable";

  static final Adapter HASH_MAP_AS_LINKED =
      copied(LinkedHashMap.class, map -> filled(new LinkedHashMap<>(), map));

  private CollectionAdapters() {}

  static @Nullable Adapter of(Class<?> type) {
    return switch (type.getName()) {
      case "java.util.ArrayList" -> collection(type, ArrayList::new);
      case "java.util.LinkedList" -> collection(type, LinkedList::new);
      case "java.util.Vector" -> collection(type, Vector::new);
      case "java.util.HashSet" -> collection(type, HashSet::new);
      case "java.util.LinkedHashSet" -> collection(type, LinkedHashSet::new);
      case "java.util.concurrent.CopyOnWriteArraySet" -> collection(type, CopyOnWriteArraySet::new);
      case "java.util.concurrent.CopyOnWriteArrayList" ->
          copied(type, list -> new CopyOnWriteArrayList<>((List<?>) list));
      case "java.util.Arrays$ArrayList" ->
          copied(type, list -> Arrays.asList(((List<?>) list).toArray()));
      case "java.util.ArrayDeque" ->
          Adapter.of(
              type,
              Kind.MUTABLE,
              deque -> ((Collection<?>) deque).stream().toList(),
              list -> new ArrayDeque<>((List<?>) list));
      case "java.util.TreeSet" -> copied(type, set -> new TreeSet<>((SortedSet<?>) set));
      case "java.util.TreeMap" -> copied(type, map -> new TreeMap<>((SortedMap<?, ?>) map));
      case "java.util.concurrent.ConcurrentSkipListSet" ->
          copied(type, set -> new ConcurrentSkipListSet<>((SortedSet<?>) set));
      case "java.util.concurrent.ConcurrentSkipListMap" ->
          copied(type, map -> new ConcurrentSkipListMap<>((SortedMap<?, ?>) map));
      case "java.util.HashMap" -> copied(type, map -> filled(new HashMap<>(), map));
      case "java.util.concurrent.ConcurrentHashMap" ->
          copied(type, map -> filled(new ConcurrentHashMap<>(), map));
      case "java.util.LinkedHashMap" ->
          Adapter.of(
              type,
              Kind.MUTABLE,
              CollectionAdapters::inInsertionOrder,
              map -> filled(new LinkedHashMap<>(), map));
      case UNMODIFIABLE + "List", UNMODIFIABLE + "RandomAccessList" ->
          view(type, "Collection", "c", list -> Collections.unmodifiableList((List<?>) list));
      case UNMODIFIABLE + "Set" ->
          view(type, "Collection", "c", set -> Collections.unmodifiableSet((Set<?>) set));
      case UNMODIFIABLE + "Collection" ->
          view(
              type,
              "Collection",
              "c",
              items -> Collections.unmodifiableCollection((Collection<?>) items));
      case UNMODIFIABLE + "Map" ->
          view(type, "Map", "m", map -> Collections.unmodifiableMap((Map<?, ?>) map));
      default -> null;
    };
  }

  private static Adapter copied(Class<?> type, Adapter.Conversion copy) {
    return Adapter.of(type, Kind.MUTABLE, same -> same, copy);
  }

  private static Adapter collection(Class<?> type, Supplier<Collection<Object>> empty) {
    return copied(
        type,
        members -> {
          Collection<Object> collection = empty.get();
          collection.addAll((Collection<?>) members);
          return collection;
        });
  }

  /** One by one, so that a hash table grows as the original did, and iterates as that did. */
  private static Object filled(Map<Object, Object> map, Object entries) {
    ((Map<?, ?>) entries).forEach(map::put);
    return map;
  }

  private static Object inInsertionOrder(Object map) throws ReflectiveOperationException {
    if ((Boolean) PrivateAccess.read(LinkedHashMap.class, "accessOrder", map)) {
      throw new UnencodableException(
          "a LinkedHashMap in the order of access is not a value: copy it into one in the order of insertion");
    }
    return map;
  }

  private static Adapter view(Class<?> type, String owner, String field, Adapter.Conversion wrap) {
    return Adapter.of(
        type,
        Kind.VIEW,
        view -> PrivateAccess.read(Class.forName(UNMODIFIABLE + owner), field, view),
        wrap);
  }

  static Adapter ofArray(Class<?> type) {
    Class<?> element = type;
    while (element.isArray()) {
      element = element.getComponentType();
    }
    return new Adapter(
        element.isPrimitive() ? Object.class : element,
        type.getName(),
        "",
        Kind.MUTABLE,
        array -> Arrays.stream((Object[]) array).toList(),
        items ->
            ((List<?>) items).toArray((Object[]) Array.newInstance(type.getComponentType(), 0)));
  }

  /** An empty {@code EnumSet} or {@code EnumMap} still knows its enum. */
  static @Nullable Adapter ofEnums(Object container) {
    try {
      return container instanceof EnumSet
          ? ofEnums((Class<?>) PrivateAccess.read(EnumSet.class, "elementType", container), "set")
          : ofEnums((Class<?>) PrivateAccess.read(EnumMap.class, "keyType", container), "map");
    } catch (ReflectiveOperationException refused) {
      return null;
    }
  }

  @SuppressWarnings("rawtypes")
  static Adapter ofEnums(Class<?> type, String name) {
    return new Adapter(
        type,
        name,
        "",
        Kind.MUTABLE,
        same -> same,
        members -> {
          if (name.equals("map")) {
            return filled(new EnumMap(type), members);
          }
          Set<Object> set = EnumSet.noneOf((Class) type);
          set.addAll((Set<?>) members);
          return set;
        });
  }
}
