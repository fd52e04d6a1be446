package dev.thunkgraph.hashing.code;

import dev.thunkgraph.hashing.Hash;
import java.util.List;

/**
 * An object as a {@link Snapshot} found it.
 *
 * @param refs each {@link Root} and {@link Callee} in it, which the hash holds by position
 * @param settled whether nothing in it can change
 */
record Image(Hash hash, List<Object> refs, boolean settled) implements Comparable<Image> {
  @Override
  public int compareTo(Image other) {
    return hash.compareTo(other.hash);
  }

  /** An image under construction. */
  static final class Draft {
    final Sum sum = new Sum();
    boolean settled = true;

    private final Numbering<Object> refs = new Numbering<>();

    Draft(String kind) {
      sum.add(kind);
    }

    void ref(Object ref) {
      sum.add("ref").add(refs.numberOf(ref));
    }

    void add(Image image) {
      sum.add("image").add(image.hash);
      for (Object ref : image.refs) {
        ref(ref);
      }
      settled &= image.settled;
    }

    Image finish() {
      return new Image(sum.finish(), refs.items(), settled);
    }
  }
}
