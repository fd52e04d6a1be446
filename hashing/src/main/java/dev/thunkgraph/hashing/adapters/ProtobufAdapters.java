package dev.thunkgraph.hashing.adapters;

import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Hasher;
import dev.thunkgraph.hashing.UnencodableException;
import dev.thunkgraph.hashing.adapters.Adapter.Kind;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Adapters that hold a generated protobuf message in its deterministic wire format. They use
 * reflection, since protobuf is no dependency.
 */
final class ProtobufAdapters {
  private static final String PACKAGE = "com.google.protobuf.";
  static final String MESSAGE = PACKAGE + "AbstractMessageLite";

  private ProtobufAdapters() {}

  static @Nullable Adapter of(Class<?> type) throws ReflectiveOperationException {
    Class<?> bytes = Adapters.supertype(type, PACKAGE + "ByteString");
    if (bytes != null) {
      Method copy = bytes.getMethod("copyFrom", byte[].class);
      return Adapter.of(
          bytes,
          Kind.IMMUTABLE,
          bytes.getMethod("toByteArray")::invoke,
          array -> copy.invoke(null, array));
    }
    if (!Adapters.isGenerated(type) || Modifier.isAbstract(type.getModifiers())) {
      return null;
    }
    Class<?> output = Class.forName(PACKAGE + "CodedOutputStream", false, type.getClassLoader());
    Method size = type.getMethod("getSerializedSize");
    Method open = output.getMethod("newInstance", byte[].class);
    Method deterministic = output.getMethod("useDeterministicSerialization");
    Method write = type.getMethod("writeTo", output);
    Object parser = type.getMethod("parser").invoke(null);
    Method parse =
        Class.forName(PACKAGE + "Parser", false, type.getClassLoader())
            .getMethod("parsePartialFrom", byte[].class);
    return new Adapter(
        type,
        "",
        schemaOf(type),
        Kind.REORDERED,
        message -> {
          byte[] wire = new byte[(Integer) size.invoke(message)];
          Object out = open.invoke(null, (Object) wire);
          deterministic.invoke(out);
          write.invoke(message, out);
          if (!parse.invoke(parser, (Object) wire).equals(message)) {
            throw new UnencodableException(
                "a "
                    + type.getName()
                    + " would not come back equal, as when it has extensions: write a Codec for it");
          }
          return wire;
        },
        wire -> parse.invoke(parser, wire));
  }

  /** The hash of its .proto file and those that this imports; empty for the lite runtime. */
  private static String schemaOf(Class<?> message) throws ReflectiveOperationException {
    if (Adapters.supertype(message, PACKAGE + "AbstractMessage") == null) {
      return "";
    }
    Set<Object> files = new LinkedHashSet<>();
    addWithImports(call(message.getMethod("getDescriptor").invoke(null), "getFile"), files);
    Hasher hasher = Digest.SHA256.newHasher();
    for (Object file : files) {
      byte[] bytes = (byte[]) call(call(file, "toProto"), "toByteArray");
      hasher.update(bytes, 0, bytes.length);
    }
    return hasher.finish().toString();
  }

  private static void addWithImports(Object file, Set<Object> files)
      throws ReflectiveOperationException {
    if (files.add(file)) {
      for (Object imported : (List<?>) call(file, "getDependencies")) {
        addWithImports(imported, files);
      }
    }
  }

  private static Object call(Object receiver, String method) throws ReflectiveOperationException {
    return receiver.getClass().getMethod(method).invoke(receiver);
  }
}
