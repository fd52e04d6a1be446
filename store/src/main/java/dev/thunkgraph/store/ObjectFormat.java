package dev.thunkgraph.store;

import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Hasher;
import dev.thunkgraph.hashing.MalformedDataException;
import dev.thunkgraph.hashing.Ref;
import dev.thunkgraph.hashing.Value;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Looks into the bytes of a stored tree or value: whether they are valid, and what they refer to. */
final class ObjectFormat {
private ObjectFormat() {}

  /** What a tree or value names itself. It throws {@link MalformedDataException}. */
  static List<Item> namedBy(Item.Kind kind, byte[] bytes) {
    List<Ref> refs =
        kind == Item.Kind.TREE ? TreeFormat.refs(bytes) : Value.fromBytes(bytes).refs();
    List<Item> items = new ArrayList<>(refs.size());
    for (Ref ref : refs) {
      items.add(Item.of(ref));
    }
    return items;
  }

  /** Why these bytes are no tree or no value; null if they are one. */
  static @Nullable String faultOf(Item.Kind kind, byte[] bytes) {
    try {
      Object unused =
          kind == Item.Kind.TREE ? TreeFormat.parse(bytes) : Value.fromBytes(bytes).view();
      return null;
    } catch (MalformedDataException e) {
      return String.valueOf(e.getMessage());
    }
  }

}
