package dev.thunkgraph.hashing.state;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.bytecode.HashBuilder;
import dev.thunkgraph.hashing.bytecode.Numbering;
import java.util.List;

/**
 * An object as a {@link ObjectHasher} found it.
 *
 * @param refs each {@link dev.thunkgraph.hashing.reach.ReachRoot} and {@link Callee} in it, which
 *     the hash holds by position
 * @param settled whether nothing in it can change
 */
public record ObjectHash(Hash hash, List<Object> refs, boolean settled)
    implements Comparable<ObjectHash> {
  @Override
  public int compareTo(ObjectHash other) {
    return hash.compareTo(other.hash);
  }

  /** An image under construction. */
  static final class Draft {
    final HashBuilder sum = new HashBuilder();
    boolean settled = true;

    private final Numbering<Object> refs = new Numbering<>();

    Draft(String kind) {
      sum.add(kind);
    }

    void ref(Object ref) {
      sum.add("ref").add(refs.numberOf(ref));
    }

    void add(ObjectHash image) {
      sum.add("image").add(image.hash);
      for (Object ref : image.refs) {
        ref(ref);
      }
      settled &= image.settled;
    }

    ObjectHash finish() {
      return new ObjectHash(sum.finish(), refs.items(), settled);
    }
  }
}
