package dev.thunkgraph.hashing.adapters;

import dev.thunkgraph.hashing.Codec;
import dev.thunkgraph.hashing.UnencodableException;
import dev.thunkgraph.hashing.access.PrivateAccess;
import dev.thunkgraph.hashing.adapters.Adapter.Kind;
import java.lang.reflect.Constructor;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** The {@link Codec}s that the program has added. */
public final class Codecs {
  /** The name of each codec's adapter. A stored value names the codec's class as its type. */
  static final String NAME = "codec";

  private record Added(Class<?> encoded, Adapter adapter) {}

  private static final List<Added> ADDED = new CopyOnWriteArrayList<>();

  private static final ClassValue<Added> OF_CODEC =
      new ClassValue<>() {
        @Override
        @SuppressWarnings("unchecked") // It is given only what it says that it takes.
        protected Added computeValue(Class<?> type) {
          Codec<Object, Object> codec;
          try {
            Constructor<?> constructor = type.getDeclaredConstructor();
            PrivateAccess.open(constructor);
            codec = (Codec<Object, Object>) constructor.newInstance();
          } catch (ReflectiveOperationException e) {
            UnencodableException refusal =
                new UnencodableException(
                    "the codec "
                        + type.getName()
                        + " cannot be made by a constructor with no parameters");
            refusal.initCause(e);
            throw refusal;
          }
          Kind kind = codec.isImmutable() ? Kind.IMMUTABLE : Kind.MUTABLE;
          Class<?> encoded = codec.type();
          return new Added(
              encoded,
              new Adapter(type, NAME, encoded.getName(), kind, codec::encode, codec::decode));
        }
      };

  private Codecs() {}

  /** See {@code Value.addCodec}. */
  public static synchronized void add(Class<?> codec) {
    Added added = OF_CODEC.get(codec);
    for (Added other : ADDED) {
      if (other.adapter.type() == codec) {
        return;
      }
      if (other.encoded == added.encoded) {
        throw new IllegalArgumentException(
            added.encoded.getName() + " already has the codec " + other.adapter.type().getName());
      }
    }
    ADDED.add(added);
  }

  public static boolean isEmpty() {
    return ADDED.isEmpty();
  }

  /** The codec for the nearest supertype of a class that has one; null if none has. */
  public static @Nullable Adapter of(Class<?> type) {
    Added nearest = null;
    for (Added added : ADDED) {
      if (added.encoded.isAssignableFrom(type)
          && (nearest == null || nearest.encoded.isAssignableFrom(added.encoded))) {
        nearest = added;
      }
    }
    return nearest == null ? null : nearest.adapter;
  }

  /** Decoding needs only the codec's class, whether or not it has been added. */
  static @Nullable Adapter adapterOf(Class<?> codec) {
    return Codec.class.isAssignableFrom(codec) ? OF_CODEC.get(codec).adapter : null;
  }
}
