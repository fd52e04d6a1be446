package dev.thunkgraph.store.records;

import dev.thunkgraph.hashing.MalformedDataException;
import dev.thunkgraph.hashing.Ref;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.store.Item;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Looks into the bytes of a stored tree or value: whether they are valid, and what they refer to.
 */
public final class ObjectFormat {
  private ObjectFormat() {}

  /** What a tree or value names itself. It throws {@link MalformedDataException}. */
  public static List<Item> namedBy(Item.Kind kind, byte[] bytes) {
    List<Ref> refs =
        kind == Item.Kind.TREE ? TreeFormat.refs(bytes) : Value.fromBytes(bytes).refs();
    List<Item> items = new ArrayList<>(refs.size());
    for (Ref ref : refs) {
      items.add(Item.of(ref));
    }
    return items;
  }

  /** Why these bytes are no tree or no value; null if they are one. */
  public static @Nullable String faultOf(Item.Kind kind, byte[] bytes) {
    try {
      Object unused =
          kind == Item.Kind.TREE ? TreeFormat.parse(bytes) : Value.fromBytes(bytes).view();
      return null;
    } catch (MalformedDataException e) {
      return String.valueOf(e.getMessage());
    }
  }
}
