package dev.thunkgraph.hashing.state;

import dev.thunkgraph.hashing.code.Fingerprint;
import java.util.Optional;

/** A named function that has a fingerprint of its own. Operators implement it. */
public interface Code {
  String name();

  /** A serializable lambda or method reference, or an instance of an ordinary class. */
  Object body();

  /** The version that stands in for the body's bytecode, if the user has pinned one. */
  Optional<String> pinnedVersion();

  /** The options that are part of its identity, as text; empty if it has none. */
  default String keyedOptions() {
    return "";
  }

  /** Whether the user answers for whatever the body reads of the world. */
  default boolean vouchesForWorld() {
    return false;
  }

  /** Whether the user has said that no result is to be stored. */
  default boolean isUncached() {
    return false;
  }

  /** Called with each fingerprint that is taken of it as another function's callee. */
  default void onIdentified(Fingerprint fingerprint) {}

  /** An object that all variants of one function share, if they differ in nothing above. */
  default Object sharedByVariants() {
    return this;
  }
}
