package dev.thunkgraph.hashing.encoding;

import dev.thunkgraph.hashing.UnencodableException;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The mutable objects that an encoder has met, by reference. It refuses a cycle, and has an object
 * that is held twice written once, so that it comes back as one object.
 */
final class MutableObjects {
  private static final class Visit {
    final int number;
    boolean isOpen = true;

    Visit(int number) {
      this.number = number;
    }
  }

  private @Nullable IdentityHashMap<Object, Visit> visits;
  private @Nullable Set<Object> repeated;
  private boolean isSecondPass;
  private int count;

  /** Whether the bytes lack the marks of shared objects, so that a second pass is needed. */
  boolean hasRepeats() {
    return repeated != null;
  }

  MutableObjects secondPass() {
    MutableObjects next = new MutableObjects();
    next.repeated = repeated;
    next.isSecondPass = true;
    return next;
  }

  boolean isSecondPass() {
    return isSecondPass;
  }

  /**
   * Whether the object's content is to be written, and then {@link #end} called. Otherwise this has
   * written a reference to it.
   */
  boolean begin(Object object, ByteWriter out) {
    visits = visits != null ? visits : new IdentityHashMap<>();
    Visit earlier = visits.get(object);
    if (earlier == null) {
      boolean isShared = repeated != null && isSecondPass && repeated.contains(object);
      if (isShared) {
        out.writeByte(TypeTag.SHARED);
      }
      visits.put(object, new Visit(isShared || !isSecondPass ? count++ : -1));
      return true;
    }
    if (earlier.isOpen) {
      throw new UnencodableException(
          "it leads back to the "
              + object.getClass().getSimpleName()
              + " that holds it, and a value may not contain itself: remove the cycle, or write a Codec");
    }
    if (earlier.number < 0) {
      throw new UnencodableException(
          "a "
              + object.getClass().getName()
              + " is shared in another way each time that the value is encoded");
    }
    repeated = repeated != null ? repeated : Collections.newSetFromMap(new IdentityHashMap<>());
    repeated.add(object);
    out.writeByte(TypeTag.REPEATED);
    out.writeVarint(earlier.number);
    return false;
  }

  void end(Object object) {
    Objects.requireNonNull(Objects.requireNonNull(visits).get(object)).isOpen = false;
  }
}
