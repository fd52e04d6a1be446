package dev.thunkgraph.hashing.code;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Collection;
import java.util.ConcurrentModificationException;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/**
 * The places that an identity has read and that can change: fields, collections, settings and
 * files. Looking at them again costs much less than taking the identity anew.
 */
final class Watch {
  /** One such place, with what was found there. */
  abstract static class Cell {
    final String name;

    Cell(String name) {
      this.name = name;
    }

    abstract boolean isUnchanged();

    /** Whether a change is only a value being made on first use, which alters no result. */
    boolean wasInitialised(@Nullable Behaviour behaviour) {
      return false;
    }

    /** Roughly how many references it compares. */
    int cost() {
      return 1;
    }
  }

  final List<Cell> cells = new ArrayList<>(0);
  private long cost;

  /** Who runs with this state. It is set once the identity is complete. */
  @Nullable Behaviour behaviour;

  void add(Cell cell) {
    cells.add(cell);
    cost += cell.cost();
  }

  boolean isEmpty() {
    return cells.isEmpty();
  }

  long cost() {
    return cost;
  }

  /** The name of the first place that has changed, or null. */
  @Nullable String findChange(boolean allowsInitialising) {
    for (Cell cell : cells) {
      if (!cell.isUnchanged() && !(allowsInitialising && cell.wasInitialised(behaviour))) {
        return cell.name;
      }
    }
    return null;
  }

  void addField(String name, Field field, @Nullable Object holder, @Nullable Object value) {
    add(new FieldCell(name, field, holder, value));
  }

  /**
   * Watches an array, a collection, a map or an object that {@link JdkObjects#held} knows. A memo
   * table may gain entries while the function runs.
   */
  void addContent(String name, Object container, Object content, boolean isMemo) {
    add(
        new Cell(name) {
          @Override
          boolean isUnchanged() {
            try {
              return isSameContent(
                  content, container.getClass().isArray() ? container : contentOf(container));
            } catch (ConcurrentModificationException
                | IndexOutOfBoundsException
                | NoSuchElementException beingChanged) {
              return false;
            }
          }

          @Override
          boolean wasInitialised(@Nullable Behaviour behaviour) {
            return isMemo && hasOnlyGained(container, content);
          }

          @Override
          int cost() {
            return 2 + Array.getLength(content) / (content instanceof Object[] ? 1 : 8);
          }
        });
  }

  /** An array with what a container holds now. For a map that is each key and then its value. */
  static Object contentOf(Object container) {
    if (container.getClass().isArray()) {
      int length = Array.getLength(container);
      Object copy = Array.newInstance(container.getClass().getComponentType(), length);
      System.arraycopy(container, 0, copy, 0, length);
      return copy;
    }
    if (container instanceof Collection<?> collection) {
      return collection.toArray();
    }
    if (!(container instanceof Map<?, ?> map)) {
      return Objects.requireNonNullElse(JdkObjects.held(container), List.of()).toArray();
    }
    List<@Nullable Object> items = new ArrayList<>(2 * map.size());
    for (Object item : map.entrySet().toArray()) {
      items.add(((Map.Entry<?, ?>) item).getKey());
      items.add(((Map.Entry<?, ?>) item).getValue());
    }
    if (map instanceof Properties properties) {
      for (String name : properties.stringPropertyNames()) {
        if (!properties.containsKey(name)) {
          items.add(name);
          items.add(properties.getProperty(name));
        }
      }
    }
    return items.toArray();
  }

  private static boolean hasOnlyGained(Object table, Object before) {
    for (int i = 0; i < Array.getLength(before); i++) {
      Object item = Array.get(before, i);
      boolean isKept =
          table instanceof Map<?, ?> map
              ? isSame(Array.get(before, ++i), map.get(item))
              : JdkObjects.isDefault(item) || isSame(item, Array.get(table, i));
      if (!isKept) {
        return false;
      }
    }
    return true;
  }

  private static boolean isSameContent(Object before, Object now) {
    if (!(before instanceof Object[] items && now instanceof Object[] others)) {
      return Objects.deepEquals(before, now);
    }
    if (items.length != others.length) {
      return false;
    }
    for (int i = 0; i < items.length; i++) {
      if (!isSame(items[i], others[i])) {
        return false;
      }
    }
    return true;
  }

  @SuppressWarnings("ReferenceEquality") // What is inside an object has cells of its own.
  private static boolean isSame(@Nullable Object before, @Nullable Object now) {
    return before == now
        || (before != null && JdkObjects.isPlainValue(before) && before.equals(now));
  }

  private static final class FieldCell extends Cell {
    private final Field field;
    private final @Nullable Object holder;
    private final @Nullable Object value;
    private volatile @Nullable Object accepted;

    FieldCell(String name, Field field, @Nullable Object holder, @Nullable Object value) {
      super(name);
      this.field = field;
      this.holder = holder;
      this.value = value;
    }

    @Override
    boolean isUnchanged() {
      return isSame(value, PrivateAccess.read(field, holder));
    }

    @Override
    boolean wasInitialised(@Nullable Behaviour behaviour) {
      if (KnownLibraries.isMemoizingSupplier(Names.internal(field.getDeclaringClass()))) {
        return true;
      }
      Object now = PrivateAccess.read(field, holder);
      if (value != null || now == null) {
        return false;
      }
      // An object that the function goes on to change is state, however late it was made.
      if (accepted == null
          && LazyFields.isLazy(field)
          && (behaviour == null || !behaviour.assignsFieldsOf(now.getClass()))) {
        accepted = now;
      }
      return isSame(accepted, now);
    }
  }
}
