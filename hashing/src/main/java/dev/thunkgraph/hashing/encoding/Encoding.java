package dev.thunkgraph.hashing.encoding;

import dev.thunkgraph.hashing.Ref;
import java.util.List;

/**
 * An object's canonical bytes, with what the encoder learnt on the way.
 *
 * @param bindings the classes in it, in the order of its table of shapes
 * @param refs the blobs and trees in it
 * @param isFrozen whether the object is as good as a decoded copy: nothing in it can change
 */
@SuppressWarnings("ArrayRecordComponent")
public record Encoding(byte[] bytes, List<Binding> bindings, List<Ref> refs, boolean isFrozen) {
  static final int MAX_DEPTH = 1000;
  static final int MAX_SIZE = 1 << 30;
}
