package dev.thunkgraph.hashing.bytecode;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Hasher;
import java.util.List;

/** A value that a function holds in its encoded form, as a thunk holds its arguments. */
public interface Encoded {
  /** The digest of the encoding. */
  Hash hash(Hasher hasher);

  /** The classes whose instances are in it. */
  List<Class<?>> classes();
}
