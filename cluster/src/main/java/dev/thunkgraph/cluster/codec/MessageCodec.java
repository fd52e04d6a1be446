package dev.thunkgraph.cluster.codec;

import dev.thunkgraph.cluster.ClusterException;
import dev.thunkgraph.hashing.Value;
import java.util.Optional;

/**
 * Encodes the messages between nodes, with the canonical encoding of values. Only code needs a
 * {@link ClosureCodec}.
 */
public final class MessageCodec {
  private MessageCodec() {}

  public static byte[] encode(Object value) {
    return Value.of(value).toBytes();
  }

  /** Decodes one of this module's own messages. */
  public static <T> T decode(byte[] bytes, Class<T> type) {
    return type.cast(bind(bytes, MessageCodec.class.getClassLoader()).get());
  }

  /**
   * A value with the records and enums of {@code loader}.
   *
   * @throws ClusterException if it does not have them
   */
  public static Value bind(byte[] bytes, ClassLoader loader) {
    Value value = Value.fromBytes(bytes);
    return value
        .bind(name -> load(name, loader))
        .orElseThrow(
            () ->
                new ClusterException(
                    "the classes of " + value.toString(80) + " are not on the class path"));
  }

  private static Optional<Class<?>> load(String name, ClassLoader loader) {
    try {
      return Optional.of(Class.forName(name, false, loader));
    } catch (ClassNotFoundException | NoClassDefFoundError absent) {
      return Optional.empty();
    }
  }
}
