package dev.thunkgraph.cluster.codec;

import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.hashing.UnencodableException;
import dev.thunkgraph.hashing.Value;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.NotSerializableException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.OutputStream;
import java.io.Serializable;
import java.util.function.Consumer;

/**
 * Serializes lambdas with what they capture, and exceptions. It is Java serialization, with
 * replacements for operators and values, which are not {@code Serializable}.
 */
public final class ClosureCodec {
  @SuppressWarnings("ArrayRecordComponent")
  private record Encoded(byte[] bytes) implements Serializable {}

  private ClosureCodec() {}

  /** Throws {@link NotSerializableException}, with the class, for an object that cannot travel. */
  public static byte[] write(Object closure) throws IOException {
    return write(closure, value -> {});
  }

  /** Also tells of each value that stands in for an object. */
  public static byte[] write(Object closure, Consumer<Value> onValue) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new Writer(bytes, onValue)) {
      out.writeObject(closure);
    }
    return bytes.toByteArray();
  }

  public static Object read(byte[] bytes, ClassLoader loader)
      throws IOException, ClassNotFoundException {
    try (ObjectInputStream in = new Reader(bytes, loader)) {
      return in.readObject();
    }
  }

  private static final class Writer extends ObjectOutputStream {
    private final Consumer<Value> onValue;

    Writer(OutputStream to, Consumer<Value> onValue) throws IOException {
      super(to);
      this.onValue = onValue;
      enableReplaceObject(true);
    }

    @Override
    protected Object replaceObject(Object object) throws IOException {
      if (object instanceof Operator operator) {
        return operator.serialForm();
      }
      if (object instanceof Serializable) {
        return object;
      }
      try {
        Value value = Value.of(object);
        if (!value.classes().stream().allMatch(type -> type.isRecord() || type.isEnum())) {
          // A captured object may be a service, of which a snapshot would not do.
          throw new NotSerializableException(object.getClass().getName());
        }
        onValue.accept(value);
        return new Encoded(value.toBytes());
      } catch (UnencodableException e) {
        throw new NotSerializableException(object.getClass().getName());
      }
    }
  }

  private static final class Reader extends ObjectInputStream {
    private final ClassLoader loader;

    Reader(byte[] bytes, ClassLoader loader) throws IOException {
      super(new ByteArrayInputStream(bytes));
      this.loader = loader;
      enableResolveObject(true);
    }

    @Override
    protected Class<?> resolveClass(ObjectStreamClass type)
        throws IOException, ClassNotFoundException {
      try {
        return Class.forName(type.getName(), false, loader);
      } catch (ClassNotFoundException e) {
        return super.resolveClass(type);
      }
    }

    @Override
    protected Object resolveObject(Object object) {
      return object instanceof Encoded encoded
          ? MessageCodec.bind(encoded.bytes, loader).get()
          : object;
    }
  }
}
