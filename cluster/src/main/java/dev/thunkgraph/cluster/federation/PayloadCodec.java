package dev.thunkgraph.cluster.federation;

import dev.thunkgraph.cluster.ClusterException;
import dev.thunkgraph.cluster.codec.ClosureCodec;
import dev.thunkgraph.cluster.codec.MessageCodec;
import dev.thunkgraph.hashing.Ref;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.hashing.bytes.ByteReader;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import java.io.IOException;
import java.util.function.Consumer;

/**
 * Encodes the values that ports carry between federates. A payload arrives as an equal object of
 * the same class, which the canonical encoding of values would not give for a map that keeps an
 * order.
 */
final class PayloadCodec {
  private PayloadCodec() {}

  /** Each blob and tree in the payload goes to {@code refs}. */
  static void write(Object payload, ByteWriter out, Consumer<Ref> refs) {
    boolean isPlain =
        payload instanceof Long
            || payload instanceof Integer
            || payload instanceof String
            || payload instanceof Boolean
            || payload instanceof Double;
    try {
      byte[] bytes =
          isPlain
              ? MessageCodec.encode(payload)
              : ClosureCodec.write(payload, value -> value.refs().forEach(refs));
      out.writeByte(isPlain ? 0 : 1);
      out.writeBytes(bytes);
    } catch (IOException e) {
      throw new ClusterException(
          "a "
              + e.getMessage()
              + " cannot pass between federates: make it a value, or Serializable",
          e);
    }
  }

  static Object read(ByteReader in, ClassLoader loader) throws IOException, ClassNotFoundException {
    return in.readByte() == 0
        ? Value.fromBytes(in.readBytes()).get()
        : ClosureCodec.read(in.readBytes(), loader);
  }
}
