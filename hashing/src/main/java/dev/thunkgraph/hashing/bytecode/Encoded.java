package dev.thunkgraph.hashing.bytecode;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Hasher;
import java.util.List;

/**
 * A value in its encoded form, as a thunk holds its arguments. An identity hashes it without
 * decoding it.
 */
public interface Encoded {
  /** The digest of the encoding. */
  Hash hash(Hasher hasher);

  /** The classes whose instances are in it. */
  List<Class<?>> classes();
}
