package dev.thunkgraph.hashing.encoding;

import dev.thunkgraph.hashing.Ref;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An object's canonical bytes, with what the encoder learnt on the way.
 *
 * @param bindings the classes in it, in the order of its table of shapes
 * @param refs the blobs and trees in it
 * @param depth how deep it nests
 * @param snapshot an immutable object that is as good as a decoded copy, if one came cheaply
 */
@SuppressWarnings("ArrayRecordComponent")
public record Encoding(
    byte[] bytes, List<Binding> bindings, List<Ref> refs, @Nullable Object snapshot, int depth) {
  static final int MAX_DEPTH = 1000;
  static final int MAX_SIZE = 1 << 30;
}
