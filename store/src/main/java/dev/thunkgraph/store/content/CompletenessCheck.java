package dev.thunkgraph.store.content;

import dev.thunkgraph.store.Item;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds out whether an object and all that it refers to are stored, and caches the answers. */
public final class CompletenessCheck {
  private final ObjectStore objects;
  private final HashNumbering whole = HashNumbering.byFirstWord();
  private final Set<Item> damaged = new HashSet<>();
  private final Map<Item, Item> lacking = new HashMap<>();

  public CompletenessCheck(ObjectStore objects) {
    this.objects = objects;
  }

  /** Says that an object is stored with all that it names. */
  public void noteWhole(Item item) {
    whole.add(item);
  }

  public void noteDamaged(Item item) {
    damaged.add(item);
    lacking.put(item, item);
  }

  public boolean isDamaged(Item item) {
    return damaged.contains(item);
  }

  /** One of these objects, or of all beneath them, that is absent or damaged; or null. */
  public @Nullable Item missingOf(List<Item> roots) {
    for (Item root : roots) {
      Item missing = whole.contains(root) ? null : search(root);
      if (missing != null) {
        lacking.put(root, missing);
        return missing;
      }
    }
    return null;
  }

  private @Nullable Item search(Item root) {
    Set<Item> opened = new HashSet<>();
    Deque<Item> pending = new ArrayDeque<>(List.of(root));
    for (Item item = pending.poll(); item != null; item = pending.poll()) {
      if (lacking.containsKey(item)) {
        return lacking.get(item);
      }
      if (whole.contains(item)) {
        continue;
      }
      if (item.kind() == Item.Kind.BLOB) {
        if (objects.head(item.kind(), item.hash()) == null) {
          return item;
        }
        whole.add(item);
      } else if (opened.add(item)) {
        List<Item> named = objects.namedBy(item);
        if (named == null) {
          return item;
        }
        named.forEach(pending::push);
      }
    }
    opened.forEach(whole::add);
    return null;
  }
}
