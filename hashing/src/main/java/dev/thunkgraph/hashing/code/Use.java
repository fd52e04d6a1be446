package dev.thunkgraph.hashing.code;

/** What a method does with a field, or with the object in it. */
enum Use {
  /** Stores into the field itself. */
  ASSIGN,
  /** Takes something from the object. */
  READ,
  /** Adds to the object, or alters it, as far as the JDK's collections and atomics go. */
  WRITE,
  /** Empties the object. */
  CLEAR,
  /** Calls a method for its effect alone. */
  COMMAND,
  /** Likewise on what a call of the object gave, as in {@code mapper.enable(a).enable(b)}. */
  CHAINED_COMMAND,
  /** Gives the object to its caller. */
  RETURN,
  /** Hands the object on, where anything may happen to it. */
  LEAK
}
