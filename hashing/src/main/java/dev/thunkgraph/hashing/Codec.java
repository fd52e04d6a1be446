package dev.thunkgraph.hashing;

/**
 * Makes values of a type that cannot be one by itself, such as a syntax tree whose nodes point to
 * their parents. Its code is part of the key of each value that it encodes.
 *
 * <p>A codec has a constructor with no parameters, and is given to {@code Value.addCodec}. Threads
 * share one instance.
 *
 * @param <T> the type, whose subtypes it encodes too
 * @param <V> the value that stands for such an object
 */
public interface Codec<T, V> {
  Class<T> type();

  /** A value that holds all of the object that an operator can observe. */
  V encode(T object);

  /** A new object that behaves as the encoded one did. */
  T decode(V value);

  /** Whether no code changes the objects, so that operators can share one and decode no copy. */
  default boolean isImmutable() {
    return false;
  }
}
