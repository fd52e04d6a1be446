package dev.thunkgraph.hashing.state;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.access.FieldReader;
import dev.thunkgraph.hashing.bytecode.JvmNames;
import dev.thunkgraph.hashing.effects.JdkObjects;
import dev.thunkgraph.hashing.effects.KnownLibraries;
import dev.thunkgraph.hashing.reach.LazyInitialisation;
import dev.thunkgraph.hashing.reach.ProgramEffects;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Collection;
import java.util.ConcurrentModificationException;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/**
 * The mutable places that an identity was computed from: fields, collections, settings and files,
 * each with what it held. Checking them for a change costs much less than computing the identity
 * again.
 */
public final class StateWatch {
  /** One such place, with what was found there. */
  public abstract static class Cell {
    public final String name;

    public Cell(String name) {
      this.name = name;
    }

    public abstract boolean isUnchanged();

    /** Whether a change is only a value being made on first use, which alters no result. */
    boolean wasInitialised(@Nullable ProgramEffects behaviour) {
      return false;
    }

    /** The name of what has changed, or null. */
    @Nullable String findChange(boolean allowsInitialising, @Nullable ProgramEffects behaviour) {
      return isUnchanged() || (allowsInitialising && wasInitialised(behaviour)) ? null : name;
    }

    /** Whether its {@link #cost} can rise while it is watched. */
    boolean canGrow() {
      return false;
    }

    /** Roughly how many references it compares. */
    public long cost() {
      return 1;
    }
  }

  private final List<Cell> cells = new ArrayList<>(0);
  private final List<Cell> growing = new ArrayList<>(0);
  private long fixedCost;

  /** How the name of each cell starts. */
  private final String place;

  /** The memo tables whose entries may follow from this state. */
  private volatile List<MemoInputs> memos = List.of();

  /** The effects of the function that runs with this state, once they are known. */
  public @Nullable ProgramEffects behaviour;

  /** The latest epoch in which it was found unchanged. */
  private volatile long unchangedIn = Long.MIN_VALUE;

  StateWatch(String place) {
    this.place = place;
  }

  public void add(Cell cell) {
    cells.add(cell);
    if (cell.canGrow()) {
      growing.add(cell);
    } else {
      fixedCost += cell.cost();
    }
  }

  /** Watches all that another watch does, whose objects are reached here by way of {@code name}. */
  void addAll(String name, StateWatch part) {
    add(new PartCell(name, part));
  }

  /** Moves the cells from one on to a watch of their own. Their names start with {@code place}. */
  StateWatch cut(int first, String place) {
    StateWatch part = new StateWatch(place);
    List<Cell> moved = cells.subList(first, cells.size());
    for (Cell cell : moved) {
      part.add(cell);
    }
    moved.clear();
    growing.subList(growing.size() - part.growing.size(), growing.size()).clear();
    fixedCost -= part.fixedCost;
    return part;
  }

  int size() {
    return cells.size();
  }

  public boolean isEmpty() {
    return cells.isEmpty();
  }

  public long cost() {
    long cost = fixedCost;
    for (int i = 0; i < growing.size(); i++) {
      cost += growing.get(i).cost();
    }
    return cost;
  }

  /**
   * Whether it was unchanged when it was first asked in this epoch. Many identities hold the same
   * watch, and it is checked once for them all.
   */
  public boolean isUnchangedIn(int epoch) {
    if (unchangedIn != epoch) {
      if (findChange(false) != null) {
        return false;
      }
      unchangedIn = epoch;
    }
    return true;
  }

  /** The name of the first place that has changed, or null. */
  public @Nullable String findChange(boolean allowsInitialising) {
    String changed = findChange(allowsInitialising, behaviour);
    if (changed != null && allowsInitialising) {
      for (MemoInputs memo : memos) {
        memo.markChanged();
      }
    }
    return changed;
  }

  /** Notes a memo table whose entries are left out of the identity. */
  void addMemo(String name, MemoInputs inputs) {
    add(new MemoCell(name, inputs));
  }

  /**
   * Ties the memo tables in a complete watch to the rest of it.
   *
   * @param code the hash of the function's code
   * @return false if a table has entries from state that has since changed, so that the identity
   *     must be computed again
   */
  public boolean confirmMemos(Hash code) {
    List<MemoInputs> found = new ArrayList<>(0);
    if (!collectMemos(found)) {
      cells.clear();
      fixedCost = 0;
      return true;
    }
    memos = found;
    boolean areValid = true;
    for (MemoInputs memo : found) {
      memo.add(code, this);
      areValid &= !memo.haveChanged();
    }
    return areValid;
  }

  /** Returns whether it watches anything else. */
  private boolean collectMemos(List<MemoInputs> found) {
    boolean hasOther = false;
    for (Cell cell : cells) {
      if (cell instanceof MemoCell memo) {
        found.add(memo.inputs);
      } else {
        hasOther |= !(cell instanceof PartCell other) || other.part.collectMemos(found);
      }
    }
    return hasOther;
  }

  private @Nullable String findChange(boolean allowsInitialising, @Nullable ProgramEffects user) {
    for (Cell cell : cells) {
      String name = cell.findChange(allowsInitialising, user);
      if (name != null) {
        return name;
      }
    }
    return null;
  }

  void addField(String name, FieldReader field, @Nullable Object value) {
    add(new FieldCell(name, field, value));
  }

  /**
   * Watches an array, a collection, a map or an object that {@link JdkObjects#held} knows. A memo
   * table may gain entries while the function runs.
   */
  void addContent(String name, Object container, Object content, boolean isMemo) {
    add(new ContentCell(name, container, content, isMemo));
  }

  /** Watches the {@linkplain JdkObjects#addressOf address} of a data source. */
  void addAddress(String name, Object source, List<?> address) {
    add(
        new Cell(name) {
          @Override
          public boolean isUnchanged() {
            return address.equals(JdkObjects.addressOf(source));
          }

          @Override
          public long cost() {
            return 5_000;
          }
        });
  }

  /** As {@link #contentOf}, or null if another thread is changing the container. */
  static @Nullable Object contentIfSteady(Object container) {
    try {
      return contentOf(container);
    } catch (ConcurrentModificationException
        | IndexOutOfBoundsException
        | NoSuchElementException beingChanged) {
      return null;
    }
  }

  /** Roughly how many references take as long to compare as some content does. */
  static int referencesIn(Object content) {
    return Array.getLength(content) / (content instanceof Object[] ? 1 : 8);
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

  private static final class PartCell extends Cell {
    private final StateWatch part;

    PartCell(String name, StateWatch part) {
      super(name);
      this.part = part;
    }

    @Override
    public boolean isUnchanged() {
      return findChange(false, null) == null;
    }

    @Override
    @Nullable String findChange(boolean allowsInitialising, @Nullable ProgramEffects behaviour) {
      String changed = part.findChange(allowsInitialising, behaviour);
      return changed == null ? null : name + changed.substring(part.place.length());
    }

    @Override
    boolean canGrow() {
      return !part.growing.isEmpty();
    }

    @Override
    public long cost() {
      return part.cost();
    }
  }

  private static final class MemoCell extends Cell {
    private final MemoInputs inputs;

    MemoCell(String name, MemoInputs inputs) {
      super(name);
      this.inputs = inputs;
    }

    @Override
    public boolean isUnchanged() {
      return !inputs.haveChanged();
    }
  }

  private static final class ContentCell extends Cell {
    private final Object container;
    private final Object content;
    private final boolean isMemo;
    private final boolean wasEmpty;
    private volatile int references;

    ContentCell(String name, Object container, Object content, boolean isMemo) {
      super(name);
      this.container = container;
      this.content = content;
      this.isMemo = isMemo;
      this.wasEmpty = container instanceof Collection && Array.getLength(content) == 0;
      this.references = referencesIn(content);
    }

    private @Nullable Object read() {
      Object now = container.getClass().isArray() ? container : contentIfSteady(container);
      if (isMemo && now != null) {
        references = referencesIn(now);
      }
      return now;
    }

    @Override
    public boolean isUnchanged() {
      if (wasEmpty && ((Collection<?>) container).isEmpty()) {
        return true;
      }
      Object now = read();
      return now != null && isSameContent(content, now);
    }

    @Override
    boolean wasInitialised(@Nullable ProgramEffects behaviour) {
      if (!isMemo) {
        return false;
      }
      if (Array.getLength(content) == 0) {
        return true;
      }
      Object now = read();
      return now != null
          && (container instanceof Map ? hasKeptEntries((Object[]) now) : hasKeptItems(now));
    }

    /** It looks nothing up in the map, which would reorder one that is in the order of access. */
    private boolean hasKeptEntries(Object[] now) {
      IdentityHashMap<Object, Object> values = new IdentityHashMap<>(now.length / 2);
      for (int i = 0; i < now.length; i += 2) {
        values.put(now[i], now[i + 1]);
      }
      Object[] before = (Object[]) content;
      for (int i = 0; i < before.length; i += 2) {
        if (!isSame(before[i + 1], values.get(before[i]))) {
          return false;
        }
      }
      return true;
    }

    private boolean hasKeptItems(Object now) {
      if (Array.getLength(now) < Array.getLength(content)) {
        return false;
      }
      for (int i = 0; i < Array.getLength(content); i++) {
        Object item = Array.get(content, i);
        if (!JdkObjects.isDefault(item) && !isSame(item, Array.get(now, i))) {
          return false;
        }
      }
      return true;
    }

    @Override
    boolean canGrow() {
      return isMemo;
    }

    @Override
    public long cost() {
      return 2L + references;
    }
  }

  private static final class FieldCell extends Cell {
    private final FieldReader reader;
    private final @Nullable Object value;

    /** What it was first found to have been initialised with. */
    private volatile @Nullable Object made;

    FieldCell(String name, FieldReader reader, @Nullable Object value) {
      super(name);
      this.reader = reader;
      this.value = value;
    }

    @Override
    public boolean isUnchanged() {
      return isSame(value, reader.read());
    }

    @Override
    boolean wasInitialised(@Nullable ProgramEffects behaviour) {
      if (KnownLibraries.isMemoizingSupplier(JvmNames.internal(reader.field.getDeclaringClass()))) {
        return true;
      }
      Object now = reader.read();
      if (value != null || now == null) {
        return false;
      }
      if (made == null && LazyInitialisation.isOnlyWriterOf(reader.field)) {
        made = now;
      }

      return isSame(made, now)
          && (behaviour == null || behaviour.onlyInitialises(reader.field, now));
    }
  }
}
