package dev.thunkgraph.hashing.encoding;

import org.jspecify.annotations.Nullable;
import dev.thunkgraph.hashing.Ref;
import java.util.List;

/**
 * An object's canonical bytes, with what the encoder learnt on the way.
 *
 * @param bindings the classes in it, in the order of its table of shapes
 * @param refs the blobs and trees in it
 * @param snapshot an immutable object that is as good as a decoded copy, if one came cheaply
 */
@SuppressWarnings("ArrayRecordComponent")
public record Encoding(byte[] bytes, List<Binding> bindings, List<Ref> refs, @Nullable Object snapshot) {
  static final int MAX_DEPTH = 1000;
  static final int MAX_SIZE = 1 << 30;
}
