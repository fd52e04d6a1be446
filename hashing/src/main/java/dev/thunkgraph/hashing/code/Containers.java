package dev.thunkgraph.hashing.code;

import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.hashing.code.Image.Draft;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Properties;
import java.util.Set;
import java.util.Spliterator;
import org.jspecify.annotations.Nullable;

/** The part of a {@link Snapshot} that takes arrays, collections and maps. */
final class Containers {
  private final Snapshot snapshot;

  Containers(Snapshot snapshot) {
    this.snapshot = snapshot;
  }

  void writeArray(Object array, Draft draft) {
    draft.settled = false;
    draft.sum.add(Names.stable(array.getClass().getName()));
    if (array instanceof Object[] items) {
      writeAll(Arrays.asList(items), draft);
    } else {
      draft.sum.add(Sum.of(Value.of(array)));
    }
  }

  void writeAll(Collection<?> items, Draft draft) {
    Object[] copy = items.toArray();
    draft.sum.add(copy.length);
    for (Object item : copy) {
      draft.add(snapshot.take(item));
    }
  }

  /** Unlike an argument, it reaches the function as it is, so an order that it keeps counts. */
  void writeContainer(Object container, Draft draft) {
    draft.settled &= !JdkObjects.isMutable(container);
    Collection<?> keys =
        container instanceof Map<?, ?> map ? map.keySet() : (Collection<?>) container;
    if (!(keys instanceof Set)) {
      draft.sum.add(keys instanceof List ? "list" : container.getClass().getName());
      writeAll(keys, draft);
      if (keys instanceof PriorityQueue<?> queue) {
        draft.add(snapshot.take(queue.comparator()));
      }
      return;
    }
    List<Image> members = new ArrayList<>();
    if (container instanceof Map<?, ?> map) {
      for (Object item : map.entrySet().toArray()) {
        Map.Entry<?, ?> entry = (Map.Entry<?, ?>) item;
        members.add(pair(entry.getKey(), entry.getValue()));
      }
      if (map instanceof Properties properties) {
        for (String name : properties.stringPropertyNames()) {
          members.add(pair(name, properties.getProperty(name)));
        }
      }
    } else {
      for (Object item : keys.toArray()) {
        members.add(snapshot.take(item));
      }
    }
    Spliterator<?> order = keys.spliterator();
    if (order.hasCharacteristics(Spliterator.SORTED)) {
      draft.add(snapshot.take(order.getComparator()));
    } else if (Origin.isFixed(container.getClass()) && !keepsOrder(order)) {
      members.sort(Comparator.comparing(Image::hash));
    }
    draft.sum.add(container instanceof Map ? "map" : "set").add(members.size());
    for (Image member : members) {
      draft.add(member);
    }
  }

  /** A set that is copied on writing keeps its order, and says only that it is immutable. */
  private static boolean keepsOrder(Spliterator<?> members) {
    return members.hasCharacteristics(Spliterator.ORDERED)
        || members.hasCharacteristics(Spliterator.IMMUTABLE);
  }

  private Image pair(@Nullable Object key, @Nullable Object value) {
    Draft draft = new Draft("pair");
    draft.add(snapshot.take(key));
    draft.add(snapshot.take(value));
    return draft.finish();
  }

  /** Members that can change may be changed through any code that was given one. */
  boolean holdsOnlyConstants(Object container) {
    Collection<?> members;
    if (container instanceof Map<?, ?> map) {
      members = map.values();
    } else if (container instanceof Collection<?> collection) {
      members = collection;
    } else if (container instanceof Object[] array) {
      members = Arrays.asList(array);
    } else {
      return container.getClass().isArray();
    }
    // A view, such as an unmodifiable one, changes with what stands behind it.
    if (container.getClass().getEnclosingClass() != null) {
      return false;
    }
    for (Object member : members.toArray()) {
      if (member != null && !JdkObjects.isPlainValue(member) && !snapshot.take(member).settled()) {
        return false;
      }
    }
    return true;
  }
}
