package dev.thunkgraph.reactors.state;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import dev.thunkgraph.hashing.MalformedDataException;
import dev.thunkgraph.hashing.NotInput;
import dev.thunkgraph.hashing.UnencodableException;
import dev.thunkgraph.hashing.Value;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Converts mutable state, such as an {@code ArrayList} or an array, to an immutable value
 * (freezing) and back (thawing). A plain value would come back as an unmodifiable collection, so
 * the frozen form records each object's class.
 */
public final class MutableValues {
  /**
   * An object of the named class, with these items in this order. {@link #WITH_LAYOUT} may follow
   * the name of a hash table's class.
   */
  public record Frozen(String type, List<Object> items) {}

  /** It says that the last item is no item, but the table's {@linkplain HashTables layout}. */
  public static final String WITH_LAYOUT = " with its layout";

  /** Stands for null among the items. */
  public enum Nothing {
    NULL
  }

  @SuppressWarnings("JdkObsolete")
  private static final Map<String, Supplier<Object>> CONTAINERS =
      Map.of(
          "java.util.ArrayList", ArrayList::new,
          "java.util.LinkedList", LinkedList::new,
          "java.util.ArrayDeque", ArrayDeque::new,
          "java.util.PriorityQueue", PriorityQueue::new,
          "java.util.HashSet", HashSet::new,
          "java.util.LinkedHashSet", LinkedHashSet::new,
          "java.util.TreeSet", TreeSet::new,
          "java.util.HashMap", HashMap::new,
          "java.util.LinkedHashMap", LinkedHashMap::new,
          "java.util.TreeMap", TreeMap::new);

  /** The type of a {@code LinkedHashMap} that moves what is read to its end. */
  private static final String BY_ACCESS = "java.util.LinkedHashMap by access";

  private static final Pattern UNMODIFIABLE =
      Pattern.compile(
          "java\\.util\\.(ImmutableCollections\\$|Collections\\$(Unmodifiable|Empty|Singleton|Copies))(?!Sorted|Navigable).*"
              + "|dev\\.thunkgraph\\.hashing\\.encoding\\.Decoded(Set|Map)");

  private static final ClassValue<List<Method>> ACCESSORS =
      new ClassValue<>() {
        @Override
        protected List<Method> computeValue(Class<?> record) {
          List<Method> accessors =
              Arrays.stream(record.getRecordComponents())
                  .filter(MutableValues::isSaved)
                  .map(RecordComponent::getAccessor)
                  .toList();
          accessors.forEach(Method::trySetAccessible);
          return accessors;
        }
      };

  private static final ClassValue<Boolean> IS_CONTAINER =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          return CONTAINERS.containsKey(type.getName())
              || UNMODIFIABLE.matcher(type.getName()).matches();
        }
      };

  private static final int MAX_DEPTH = 300;

  /**
   * The mutable objects seen so far. One that is held twice is refused, since it would be thawed as
   * two.
   */
  private @Nullable Set<Object> seen;

  /**
   * The collections behind the unmodifiable views seen so far. A thawed view has one of its own.
   */
  private @Nullable Set<Object> viewed;

  /** A freezer whose objects this one must not meet. */
  private final @Nullable MutableValues apart;

  private boolean keepsLayout = true;
  private int depth;

  public MutableValues() {
    this(null);
  }

  /** A freezer that also refuses each mutable object that another has frozen. */
  public MutableValues(@Nullable MutableValues apart) {
    this.apart = apart;
  }

  /** Whether an object needs no freezing or thawing, and holds nothing that does. */
  public static boolean isScalar(Object object) {
    return object instanceof Long
        || object instanceof Integer
        || object instanceof Boolean
        || object instanceof String
        || object instanceof Double
        || object instanceof Duration;
  }

  /** Whether it is one of the collections and maps that can be frozen. */
  static boolean isContainer(Class<?> type) {
    return IS_CONTAINER.get(type);
  }

  /** Of a container: whether nothing can change it. */
  static boolean isImmutableContainer(Class<?> type) {
    return !CONTAINERS.containsKey(type.getName()) && !type.getName().contains("$Unmodifiable");
  }

  /**
   * Of a container: whether freezing sees all that decides how it behaves. A JVM may hide the
   * layout of a hash table, and the collection behind a view.
   */
  @SuppressWarnings("ReferenceEquality")
  static boolean freezesExactly(Object container) {
    return isMutable(container)
        ? !HashTables.hasHiddenLayout(container)
        : isImmutableContainer(container.getClass())
            || BackingCollections.of(container) != container;
  }

  /** A deep copy of an object that can be frozen. */
  public static Object copy(Object object) {
    if (isScalar(object)) {
      return object;
    }
    Map<String, Class<?>> classes = new HashMap<>();
    Object frozen = new MutableValues().freeze(object, classes);
    return thaw(Value.of(frozen).get(), name -> Optional.ofNullable(classes.get(name)));
  }

  /** As {@link #copy}, but it also takes a value that is mutable itself, such as a bean. */
  public static Object copyToChange(Object object) {
    try {
      return copy(object);
    } catch (IllegalArgumentException notFrozen) {
      if (object instanceof Collection || object instanceof Map) {
        throw notFrozen;
      }
      return requireNonNull(Value.of(object).get());
    }
  }

  /** As {@link #copy}, but returns the object itself if it cannot be frozen. */
  public static Object copyOrShare(Object object) {
    try {
      return copy(object);
    } catch (IllegalArgumentException notAValue) {
      return object;
    }
  }

  /** A value that is equal for two objects with the same content, arrays included. */
  public static Value encode(Object object) {
    MutableValues freezer = new MutableValues();
    freezer.keepsLayout = false;
    return Value.of(freezer.freeze(object, new HashMap<>()));
  }

  /**
   * The frozen form of an object, which is the object itself if nothing in it is mutable.
   *
   * @param classes receives the classes that thawing will look up
   * @throws IllegalArgumentException if thawing could not restore the object
   */
  public Object freeze(@Nullable Object object, Map<String, Class<?>> classes) {
    if (object == null) {
      return Nothing.NULL;
    }
    if (isScalar(object)) {
      return object;
    }
    try {
      if (++depth > MAX_DEPTH) {
        throw new IllegalArgumentException("it nests more than " + MAX_DEPTH + " deep");
      }
      return freezeParts(object, classes);
    } finally {
      depth--;
    }
  }

  /** Whether it is a mutable object that can be frozen, whatever it holds. */
  static boolean isMutable(Object object) {
    return CONTAINERS.containsKey(object.getClass().getName())
        || object.getClass().isArray()
        || object instanceof StringBuilder
        || object instanceof BitSet;
  }

  private Object freezeParts(Object object, Map<String, Class<?>> classes) {
    Class<?> type = object.getClass();
    String name = type.getName();
    boolean isMutable = isMutable(object);
    if (isMutable) {
      checkUnshared(object);
    }
    if (object instanceof Collection || object instanceof Map) {
      checkContainer(object, isMutable);
      if (!isMutable && !isImmutableContainer(type)) {
        checkNotHeld(BackingCollections.of(object));
      }
    } else if (!isMutable && !(object instanceof Record || object instanceof Optional)) {
      try {
        requireImmutable(object);
      } catch (UnencodableException notAValue) {
        // Whoever encodes the frozen form reports this, with the place.
      }
    }
    List<Object> items = new ArrayList<>();
    boolean differs = isMutable && !(type.isArray() && type.getComponentType().isPrimitive());
    for (Object item : itemsOf(object)) {
      Object frozen = freeze(item, classes);
      differs |= frozen != item && !(item == null && object instanceof Record);
      items.add(frozen);
    }
    if (!isMutable && !(object instanceof Record)) {
      // Checkpoints hold a view such as unmodifiableMap(linkedHashMap) as its items.
      differs |= items.size() > 1 && name.startsWith("java.util.Collections$Unmodifiable");
      name =
          object instanceof Map
              ? "Map"
              : object instanceof Set ? "Set" : object instanceof List ? "List" : name;
    }
    if (object instanceof LinkedHashMap<?, ?> map && isByAccess(map)) {
      name = BY_ACCESS;
    }
    classes.put(name, type);
    int[] layout = keepsLayout ? HashTables.layoutOf(object) : null;
    if (layout != null) {
      items.add(layout);
      name += WITH_LAYOUT;
    }
    return differs ? new Frozen(name, items) : object;
  }

  /**
   * Whether a change of what it has frozen could show in one of {@code others}, or the reverse. It
   * is true too if those exceed the weight.
   */
  public boolean isEntangledWith(Iterable<Object> others, ValueWeight weight) {
    for (Object other : seen == null && viewed == null ? List.of() : others) {
      if (!weight.add(other)) {
        return true;
      }
      try {
        new MutableValues(this).freeze(other, new HashMap<>());
      } catch (IllegalArgumentException sharedOrNoValue) {
        return true;
      }
    }
    return false;
  }

  /** Whether a map is in access order. No method says so, so this experiments on a clone. */
  @SuppressWarnings({"unchecked", "ReturnValueIgnored", "NonApiType"})
  private static boolean isByAccess(LinkedHashMap<?, ?> map) {
    Map<Object, Object> trial = (Map<Object, Object>) map.clone();
    trial.clear();
    trial.put(false, false);
    trial.put(true, true);
    trial.get(false);
    return trial.keySet().iterator().next().equals(true);
  }

  private void checkUnshared(Object object) {
    seen = seen != null ? seen : Sets.newIdentityHashSet();
    if (!seen.add(object) || isIn(viewed, object) || (apart != null && apart.reaches(object))) {
      throw heldElsewhere(object);
    }
  }

  /** Any number of views may show a collection that nothing else holds. */
  private void checkNotHeld(Object backing) {
    viewed = viewed != null ? viewed : Sets.newIdentityHashSet();
    viewed.add(backing);
    if (isIn(seen, backing) || (apart != null && isIn(apart.seen, backing))) {
      throw heldElsewhere(backing);
    }
  }

  private boolean reaches(Object object) {
    return isIn(seen, object) || isIn(viewed, object);
  }

  private static boolean isIn(@Nullable Set<Object> objects, Object object) {
    return objects != null && objects.contains(object);
  }

  private static IllegalArgumentException heldElsewhere(Object object) {
    return new IllegalArgumentException(
        "it holds a " + object.getClass().getSimpleName() + " that is also held elsewhere");
  }

  /** What an object holds; for a map, each key and then its value. */
  static Collection<? extends @Nullable Object> itemsOf(Object object) {
    if (object instanceof Map<?, ?> map) {
      List<@Nullable Object> items = new ArrayList<>();
      map.forEach((key, value) -> Collections.addAll(items, key, value));
      return items;
    }
    if (object instanceof Collection<?> collection) {
      return collection;
    }
    if (object instanceof Object[] array) {
      return Arrays.asList(array);
    }
    if (object instanceof Record record) {
      return fieldsOf(record);
    }
    if (object instanceof Optional<?> optional) {
      return optional.stream().toList();
    }
    if (object instanceof BitSet bits) {
      return List.of(bits.toLongArray());
    }
    return object instanceof StringBuilder text ? List.of(text.toString()) : List.of();
  }

  private static void checkContainer(Object container, boolean isMutable) {
    String name = container.getClass().getName();
    boolean hasComparator =
        (container instanceof SortedMap<?, ?> map && map.comparator() != null)
            || (container instanceof SortedSet<?> set && set.comparator() != null)
            || (container instanceof PriorityQueue<?> queue && queue.comparator() != null);
    if (hasComparator) {
      throw new IllegalArgumentException("a " + name + " with a comparator is not a value");
    }
    if (!isMutable && !UNMODIFIABLE.matcher(name).matches()) {
      throw new IllegalArgumentException(
          "a " + name + " cannot be restored: use List.of, ArrayList, HashMap or the like");
    }
  }

  private static boolean isSaved(RecordComponent component) {
    return Arrays.stream(component.getDeclaringRecord().getDeclaredFields())
        .noneMatch(
            field ->
                field.getName().equals(component.getName())
                    && field.isAnnotationPresent(NotInput.class));
  }

  private static List<@Nullable Object> fieldsOf(Record record) {
    List<@Nullable Object> fields = new ArrayList<>();
    try {
      for (Method accessor : ACCESSORS.get(record.getClass())) {
        fields.add(accessor.invoke(record));
      }
    } catch (ReflectiveOperationException e) {
      throw new IllegalArgumentException(
          "the fields of " + record.getClass() + " cannot be read", e);
    }
    return fields;
  }

  /**
   * Undoes {@link #freeze}.
   *
   * @throws IllegalArgumentException if a class is gone, or no longer takes the saved fields
   */
  @SuppressWarnings({"unchecked", "UnnecessaryStringBuilder"})
  public static Object thaw(Object value, Function<String, Optional<Class<?>>> classes) {
    if (!(value instanceof Frozen frozen)) {
      return value;
    }
    List<@Nullable Object> items = new ArrayList<>(frozen.items.size());
    frozen.items.forEach(item -> items.add(item == Nothing.NULL ? null : thaw(item, classes)));
    if (frozen.type.startsWith("java.util.Hash")) {
      int[] layout =
          frozen.type.endsWith(WITH_LAYOUT) ? (int[]) items.remove(items.size() - 1) : null;
      return HashTables.create(frozen.type.contains("Map"), layout, items);
    }
    Supplier<Object> maker = CONTAINERS.get(frozen.type);
    return switch (frozen.type) {
      case "List" -> Collections.unmodifiableList(items);
      case "Set" -> Collections.unmodifiableSet(new LinkedHashSet<>(items));
      case "Map" ->
          Collections.unmodifiableMap((Map<Object, Object>) fill(new LinkedHashMap<>(), items));
      case BY_ACCESS -> fill(new LinkedHashMap<>(16, 0.75f, true), items);
      case "java.util.Optional" -> Optional.ofNullable(items.get(0));
      case "java.util.BitSet" -> BitSet.valueOf((long[]) frozen.items.get(0));
      case "java.lang.StringBuilder" -> new StringBuilder((String) frozen.items.get(0));
      default ->
          maker != null
              ? fill(maker.get(), items)
              : construct(
                  classes
                      .apply(frozen.type)
                      .orElseThrow(
                          () ->
                              new IllegalArgumentException(
                                  "the class " + frozen.type + " is gone")),
                  items);
    };
  }

  /** Replaces the items of a collection or map. */
  static void refill(Object container, List<@Nullable Object> items) {
    if (container instanceof Map<?, ?> map) {
      map.clear();
    } else {
      ((Collection<?>) container).clear();
    }
    fill(container, items);
  }

  @SuppressWarnings("unchecked")
  private static Object fill(Object container, List<@Nullable Object> items) {
    if (container instanceof Collection) {
      ((Collection<@Nullable Object>) container).addAll(items);
    }
    for (int i = 0; container instanceof Map && i < items.size(); i += 2) {
      ((Map<@Nullable Object, @Nullable Object>) container).put(items.get(i), items.get(i + 1));
    }
    return container;
  }

  private static Object construct(Class<?> type, List<@Nullable Object> items) {
    if (type.isArray()) {
      return items.toArray((Object[]) Array.newInstance(type.getComponentType(), items.size()));
    }
    try {
      return Value.recordOf(type, items.toArray());
    } catch (MalformedDataException | IllegalArgumentException e) {
      throw new IllegalArgumentException(type.getName() + " no longer takes its saved fields", e);
    }
  }

  /**
   * Refuses a value such as a bean. It may change, or be held twice, where freezing does not look.
   *
   * @throws IllegalArgumentException also if it is no value
   */
  @SuppressWarnings("ReferenceEquality")
  static void requireImmutable(Object object) {
    Value value = Value.of(object);
    Object first = value.get();
    if (!isScalar(object) && value.get() != first) {
      throw new IllegalArgumentException(
          "a " + object.getClass().getName() + " is mutable, and cannot be restored: use a record");
    }
  }
}
