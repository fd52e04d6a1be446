package dev.thunkgraph.hashing.state;

import org.jspecify.annotations.Nullable;

/**
 * A reference from one function to another. It is equal to a reference to any variant of that
 * function.
 */
public final class Callee {
  public final Code code;

  public Callee(Code code) {
    this.code = code;
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public boolean equals(@Nullable Object other) {
    return other instanceof Callee that && code.sharedByVariants() == that.code.sharedByVariants();
  }

  @Override
  public int hashCode() {
    return System.identityHashCode(code.sharedByVariants());
  }
}
