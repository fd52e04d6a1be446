package dev.thunkgraph.reactors.state;

import dev.thunkgraph.hashing.access.PrivateAccess;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Saves and restores the <i>layout</i> of a {@code HashMap} or {@code HashSet}: all that decides,
 * besides its items, in which order it iterates now and after later changes. No method gives that,
 * so this reads and writes the JDK's private fields. Where that cannot be done, a table has no
 * layout, and is restored from its items alone.
 *
 * <p>A layout is the capacity, the threshold, and the bits of the load factor. If any bin is a
 * tree, a checksum of the keys' hash codes follows, and then each item's place in its tree.
 */
final class HashTables {
  private static final int CAPACITY = 0;
  private static final int THRESHOLD = 1;
  private static final int LOAD_FACTOR = 2;
  private static final int CHECKSUM = 3;
  private static final int PLACES = 4;

  // A place is 0 outside a tree. Above these bits it has the parent's index plus 1, or 0 for a
  // root.
  private static final int IN_TREE = 1;
  private static final int RED = 2;
  private static final int RIGHT = 4;
  private static final int PARENT_SHIFT = 3;

  /** Null in a JVM that lacks these members, or does not open them. */
  private static final @Nullable HashTables OPENED = tryToOpen();

  private final Class<?> nodeClass = Class.forName("java.util.HashMap$Node");
  private final Class<?> treeClass = Class.forName("java.util.HashMap$TreeNode");
  private final Field mapOfSet = field(HashSet.class, "map");
  private final Object present = field(HashSet.class, "PRESENT").get(null);
  private final Field table = field(HashMap.class, "table");
  private final Field size = field(HashMap.class, "size");
  private final Field threshold = field(HashMap.class, "threshold");
  private final Field loadFactor = field(HashMap.class, "loadFactor");
  private final Field next = field(nodeClass, "next");
  private final Field previous = field(treeClass, "prev");
  private final Field parent = field(treeClass, "parent");
  private final Field left = field(treeClass, "left");
  private final Field right = field(treeClass, "right");
  private final Field red = field(treeClass, "red");
  private final Method hash = method("hash", Object.class);
  private final Method getNode = method("getNode", Object.class);
  private final Method newNode =
      method("newNode", int.class, Object.class, Object.class, nodeClass);
  private final Method newTreeNode =
      method("newTreeNode", int.class, Object.class, Object.class, nodeClass);

  private HashTables() throws ReflectiveOperationException {}

  private static @Nullable HashTables tryToOpen() {
    try {
      return new HashTables();
    } catch (ReflectiveOperationException otherJdk) {
      return null;
    }
  }

  private static Field field(Class<?> owner, String name) throws ReflectiveOperationException {
    return open(owner.getDeclaredField(name));
  }

  private static Method method(String name, Class<?>... parameters)
      throws ReflectiveOperationException {
    return open(HashMap.class.getDeclaredMethod(name, parameters));
  }

  private static <T extends AccessibleObject> T open(T member) throws IllegalAccessException {
    if (!PrivateAccess.open(member)) {
      throw new IllegalAccessException(member.toString());
    }
    return member;
  }

  private static IllegalArgumentException refusal(ReflectiveOperationException cause) {
    return new IllegalArgumentException(
        "the order of a HashMap or HashSet cannot be kept: use a linked or sorted one", cause);
  }

  static boolean isTable(Object object) {
    return object.getClass() == HashMap.class || object.getClass() == HashSet.class;
  }

  /** Whether it is a hash table whose layout this JVM does not show. */
  static boolean hasHiddenLayout(Object object) {
    return isTable(object) && OPENED == null;
  }

  /** Null if the object is no hash table, or its layout is hidden or the usual one for its size. */
  static int @Nullable [] layoutOf(Object object) {
    try {
      return isTable(object) && OPENED != null ? OPENED.read(object) : null;
    } catch (ReflectiveOperationException e) {
      throw refusal(e);
    }
  }

  /** A new table. For a map, the items are each key and then its value. */
  static Object create(boolean isMap, int @Nullable [] layout, List<@Nullable Object> items) {
    float factor = Float.intBitsToFloat((layout != null ? layout : usual(0))[LOAD_FACTOR]);
    Object created = isMap ? new HashMap<>(0, factor) : new HashSet<>(0, factor);
    refill(created, layout, items);
    return created;
  }

  /** Gives a table the layout and the items of one with the same load factor. */
  static void refill(Object object, int @Nullable [] layout, List<@Nullable Object> items) {
    if (OPENED == null) {
      MutableValues.refill(object, items);
      return;
    }
    int count = object instanceof Map ? items.size() / 2 : items.size();
    try {
      OPENED.write(object, layout != null ? layout : usual(count), items, count);
    } catch (ReflectiveOperationException e) {
      throw refusal(e);
    }
  }

  /** That of a table which was made with no arguments, and has only grown. */
  private static int[] usual(int count) {
    int capacity = count == 0 ? 0 : 16;
    while (count > capacity / 4 * 3) {
      capacity *= 2;
    }
    return new int[] {capacity, capacity / 4 * 3, Float.floatToIntBits(0.75f)};
  }

  private Map<?, ?> mapOf(Object object) throws ReflectiveOperationException {
    return (Map<?, ?>) (object instanceof Map ? object : mapOfSet.get(object));
  }

  private int @Nullable [] read(Object object) throws ReflectiveOperationException {
    Map<?, ?> map = mapOf(object);
    Object[] bins = Objects.requireNonNullElse((Object[]) table.get(map), new Object[0]);
    int[] layout = {
      bins.length, threshold.getInt(map), Float.floatToIntBits(loadFactor.getFloat(map))
    };
    for (Object bin : bins) {
      if (treeClass.isInstance(bin)) {
        return withPlaces(layout, map.entrySet().toArray());
      }
    }
    return Arrays.equals(layout, usual(map.size())) ? null : layout;
  }

  @SuppressWarnings("ReferenceEquality")
  private int[] withPlaces(int[] start, Object[] nodes) throws ReflectiveOperationException {
    int[] layout = Arrays.copyOf(start, PLACES + nodes.length);
    IdentityHashMap<Object, Integer> indexes = new IdentityHashMap<>();
    for (int i = 0; i < nodes.length; i++) {
      layout[CHECKSUM] = sum(layout[CHECKSUM], ((Map.Entry<?, ?>) nodes[i]).getKey());
      if (treeClass.isInstance(nodes[i])) {
        indexes.put(nodes[i], i);
      }
    }
    for (int index : indexes.values()) {
      Object above = parent.get(nodes[index]);
      layout[PLACES + index] =
          IN_TREE
              | (red.getBoolean(nodes[index]) ? RED : 0)
              | (above != null && right.get(above) == nodes[index] ? RIGHT : 0)
              | ((indexes.getOrDefault(above, -1) + 1) << PARENT_SHIFT);
    }
    return layout;
  }

  private static int sum(int earlier, @Nullable Object key) {
    return 31 * earlier + Objects.hashCode(key);
  }

  /**
   * Keys may hash or compare differently than they did, after an edit or in another JVM. The table
   * then has another order, but finds all its keys.
   */
  @SuppressWarnings("ReferenceEquality")
  private void write(Object object, int[] layout, List<@Nullable Object> items, int count)
      throws ReflectiveOperationException {
    Map<?, ?> map = mapOf(object);
    int stride = object instanceof Map ? 2 : 1;
    int checksum = 0;
    for (int i = 0; layout.length > PLACES && i < count; i++) {
      checksum = sum(checksum, items.get(stride * i));
    }
    boolean hasTrees = layout.length > PLACES && checksum == layout[CHECKSUM];
    map.clear();
    Object[] bins = (Object[]) Array.newInstance(nodeClass, layout[CAPACITY]);
    Object[] nodes = new Object[count];
    for (int i = count - 1; i >= 0; i--) {
      Object key = items.get(stride * i);
      int code = (Integer) hash.invoke(null, key);
      int bin = code & (bins.length - 1);
      Method maker = hasTrees && layout[PLACES + i] != 0 ? newTreeNode : newNode;
      nodes[i] =
          maker.invoke(map, code, key, stride == 2 ? items.get(2 * i + 1) : present, bins[bin]);
      bins[bin] = nodes[i];
    }
    for (int i = 0; hasTrees && i < count; i++) {
      link(nodes, i, layout[PLACES + i]);
    }
    table.set(map, bins.length == 0 ? null : bins);
    threshold.setInt(map, layout[THRESHOLD]);
    size.setInt(map, count);
    for (int i = 0; i < count; i++) {
      if (getNode.invoke(map, items.get(stride * i)) != nodes[i]) {
        MutableValues.refill(object, items);
        return;
      }
    }
  }

  private void link(Object[] nodes, int index, int place) throws ReflectiveOperationException {
    if (place == 0) {
      return;
    }
    Object node = nodes[index];
    red.setBoolean(node, (place & RED) != 0);
    if (next.get(node) != null) {
      previous.set(next.get(node), node);
    }
    if (place >>> PARENT_SHIFT != 0) {
      Object above = nodes[(place >>> PARENT_SHIFT) - 1];
      parent.set(node, above);
      ((place & RIGHT) != 0 ? right : left).set(above, node);
    }
  }
}
