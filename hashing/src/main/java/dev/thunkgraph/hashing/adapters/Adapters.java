package dev.thunkgraph.hashing.adapters;

import dev.thunkgraph.hashing.UnencodableException;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds the {@link Adapter} for an object that is to be encoded, or for a stored value. */
public final class Adapters {
  private static final ClassValue<Optional<Adapter>> OF_CLASS =
      new ClassValue<>() {
        @Override
        protected Optional<Adapter> computeValue(Class<?> type) {
          try {
            return Optional.ofNullable(create(type));
          } catch (ReflectiveOperationException e) {
            throw new UnencodableException(
                type.getName()
                    + " is not a value: this version of its library needs a Codec ("
                    + e
                    + ")");
          }
        }
      };

  private Adapters() {}

  /** The built-in adapter for an object; null if there is none. */
  public static @Nullable Adapter of(Object object) {
    return object instanceof EnumSet || object instanceof EnumMap
        ? CollectionAdapters.ofEnums(object)
        : ofClass(object.getClass());
  }

  /**
   * As {@link #of}, but a {@code HashMap} or a {@code HashSet} comes back as its linked subclass,
   * which keeps the order in which it was encoded.
   */
  public static @Nullable Adapter inFixedOrder(Object object) {
    if (object.getClass() == HashMap.class) {
      return CollectionAdapters.HASH_MAP_AS_LINKED;
    }
    return object.getClass() == HashSet.class ? ofClass(LinkedHashSet.class) : of(object);
  }

  /** The built-in adapter for the instances of a class; null if there is none. */
  public static @Nullable Adapter ofClass(Class<?> type) {
    return OF_CLASS.get(type).orElse(null);
  }

  /** The adapter that has this {@link Adapter#type} and {@link Adapter#name}; null if none has. */
  public static @Nullable Adapter find(Class<?> type, String name) {
    if (name.startsWith("[")) {
      try {
        return ofClass(Class.forName(name, false, type.getClassLoader()));
      } catch (ClassNotFoundException e) {
        return null;
      }
    }
    if (name.equals(Codecs.NAME)) {
      return Codecs.adapterOf(type);
    }
    return type.isEnum() ? CollectionAdapters.ofEnums(type, name) : ofClass(type);
  }

  private static @Nullable Adapter create(Class<?> type) throws ReflectiveOperationException {
    if (type.isArray()) {
      return type.getComponentType().isPrimitive() ? null : CollectionAdapters.ofArray(type);
    }
    if (type.getName().startsWith("java.") || type.getClassLoader() == null) {
      Adapter collection = CollectionAdapters.of(type);
      return collection != null ? collection : JdkAdapters.of(type);
    }
    if (type.getName().startsWith(GuavaAdapters.PACKAGE)) {
      return GuavaAdapters.of(type);
    }
    Class<?> node = supertype(type, JacksonAdapter.NODE);
    return node != null ? JacksonAdapter.of(node) : ProtobufAdapters.of(type);
  }

  /** The class or superclass that has a name; null if none has. */
  static @Nullable Class<?> supertype(Class<?> type, String name) {
    Class<?> at = type;
    while (at != null && !at.getName().equals(name)) {
      at = at.getSuperclass();
    }
    return at;
  }

  /** Whether a class is a message that protoc generated, so that its schema stands for its code. */
  public static boolean isGenerated(Class<?> type) {
    return supertype(type, ProtobufAdapters.MESSAGE) != null;
  }
}
