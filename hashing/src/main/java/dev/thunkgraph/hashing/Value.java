package dev.thunkgraph.hashing;

import dev.thunkgraph.hashing.adapters.Codecs;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import dev.thunkgraph.hashing.encoding.Binding;
import dev.thunkgraph.hashing.encoding.TypeTag;
import dev.thunkgraph.hashing.encoding.ValueDecoder;
import dev.thunkgraph.hashing.encoding.ValueEncoder;
import dev.thunkgraph.hashing.encoding.ValueTypes;
import dev.thunkgraph.hashing.view.ValuePrinter;
import java.lang.reflect.Type;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Immutable data in its canonical encoding: equal values have equal bytes in any JVM, and the bytes
 * can be read without the classes that wrote them.
 *
 * <p>Making a value takes a snapshot of the object. {@link #get} gives unmodifiable collections and
 * a fresh copy of any array or other mutable object. A set or map keeps its order and its
 * comparator; one that has no order of its own gets a fixed one. A record has exactly the fields
 * that it had.
 */
public abstract sealed class Value permits EncodedValue, IntegerValue {
  /** The largest encoding that stands in a key as itself, not as its hash. */
  public static final int INLINE_SIZE = 64;

  /** The first byte of no value and no part that {@link #writeKey} writes. */
  public static final int UNUSED_TAG = 0xFF;

  Value() {}

  /**
   * Encodes an object.
   *
   * @throws UnencodableException if it, or anything in it, is not a value
   */
  public static Value of(@Nullable Object object) {
    if (object instanceof Long number) {
      return new IntegerValue(number, TypeTag.LONG);
    }
    if (object instanceof Integer number) {
      return new IntegerValue(number, TypeTag.INT);
    }
    EncodedValue known = object == null ? null : EncodedValue.ofShared(object);
    if (known != null) {
      return known;
    }
    return new EncodedValue(ValueEncoder.encode(object, EncodedValue::encodingOf));
  }

  /**
   * As {@link #of}, but a collection of the JDK comes back as its own class, as in a bean's field.
   */
  public static Value keepingClasses(@Nullable Object object) {
    return object == null || object instanceof Number || EncodedValue.ofShared(object) != null
        ? of(object)
        : new EncodedValue(ValueEncoder.encodeKeepingClasses(object, EncodedValue::encodingOf));
  }

  /**
   * As {@link #of}, but what comes back fits any type that the object may have been declared with.
   * A {@code HashMap} or a {@code HashSet} comes back as its linked subclass, in the fixed order.
   */
  public static Value ofUnknownType(@Nullable Object object) {
    if (object == null || object instanceof Number || EncodedValue.ofShared(object) != null) {
      return of(object);
    }
    try {
      return new EncodedValue(ValueEncoder.encodeUndeclared(object, EncodedValue::encodingOf));
    } catch (UnencodableException mayHaveACopyOfAnotherClass) {
      return of(object);
    }
  }

  /**
   * Takes over an encoding, which is checked only when it is decoded. If it has records or enums,
   * {@link #bind} it before {@link #get} or {@link #writeKey}.
   */
  public static Value fromBytes(byte[] bytes) {
    Value integer = IntegerValue.parse(bytes);
    return integer != null ? integer : encoded(bytes);
  }

  /**
   * As {@link #fromBytes(byte[])}, for bytes from another machine.
   *
   * @throws MalformedDataException if they are not framed as a value is
   */
  public static Value fromUntrustedBytes(byte[] bytes) {
    new ValueDecoder(bytes, List.of()).checkFraming();
    return fromBytes(bytes);
  }

  private static EncodedValue encoded(byte[] bytes) {
    return new EncodedValue(bytes, ValueDecoder.hasShapes(bytes) ? null : List.of(), null);
  }

  /** As {@link #fromBytes(byte[])}, for bytes that the caller has found to have this hash. */
  public static Value fromBytes(byte[] bytes, Digest digest, Hash hash) {
    EncodedValue value = encoded(bytes);
    value.noteHash(digest, hash);
    return value;
  }

  /**
   * Checks a declared type ahead of any object.
   *
   * @throws UnencodableException if no value has this type, or the type of one of its fields
   */
  public static void checkType(Type type) {
    ValueTypes.check(type);
  }

  /**
   * A record with exactly the fields that an earlier one had, whatever its constructor would make
   * of them. A field that is marked {@link NotInput} is not among them.
   *
   * @throws MalformedDataException if the class is no record, or does not take them
   */
  public static Object recordOf(Class<?> type, @Nullable Object[] fields) {
    if (!type.isRecord()) {
      throw new MalformedDataException(type.getName() + " is not a record");
    }
    return Binding.ofRecord(type).instantiate(fields, false);
  }

  /**
   * Has a codec encode the objects of its type from now on, in this JVM. Call it before an operator
   * that takes or returns the type is defined. A second call with the same codec does nothing.
   *
   * @throws IllegalArgumentException if the codec has no constructor without parameters, or its
   *     type has another codec
   */
  public static void addCodec(Class<? extends Codec<?, ?>> codec) {
    Codecs.add(codec);
  }

  /** The Java object, which is null for the value null. */
  public abstract Object get();

  /**
   * The Java object, with a {@code RecordView} for each record and an {@code EnumView} for each
   * enum constant. It needs none of the user's classes.
   *
   * @throws MalformedDataException if the bytes are no encoding
   */
  public abstract Object view();

  /**
   * This value with its classes looked up by name; empty if one of them is gone, or has changed so
   * that it no longer takes the encoded fields. For a class that has been renamed, the look-up may
   * give the new one.
   */
  public abstract Optional<Value> bind(Function<String, Optional<Class<?>>> classes);

  /** The classes and codecs in a value that is bound. */
  public abstract List<Class<?>> classes();

  /**
   * The blobs and trees that the value names, with repeats. The value holds these very objects, and
   * every later decoding has them in it, so a store can tell by them what is still in use.
   */
  public abstract List<Ref> refs();

  /** The length of the encoding. */
  public abstract int size();

  /** Appends the encoding, with no length before it. */
  public abstract void writeTo(ByteWriter out);

  /** The digest of the encoding. */
  public abstract Hash hash(Hasher hasher);

  /**
   * Appends what stands for this value in a thunk's key: the fingerprint of its classes, if it has
   * any, and its encoding or, past {@link #INLINE_SIZE}, its hash. No such part is a prefix of
   * another.
   */
  public abstract void writeKey(ByteWriter out, Hasher hasher);

  /** False if what {@link #writeKey} writes can change, since a class of it reads mutable state. */
  public abstract boolean hasSettledCode();

  /** Whether {@link #hasSettledCode} is known to be true already. It works nothing out. */
  public abstract boolean isKnownSettled();

  /** A hash for tables in memory, which costs far less than a digest. */
  public abstract long quickHash();

  /** Whether two bound values have the same encoding, and the very same classes. */
  @SuppressWarnings("ReferenceEquality") // The usual case, at no cost.
  public final boolean isSameAs(Value other) {
    return this == other || (equals(other) && classes().equals(other.classes()));
  }

  /** Does the slow part of {@link #writeKey} now, on this thread. */
  public abstract void prepareKey(Hasher hasher);

  /** A {@link #view}, or a part of one, as {@link #toString(int)} prints it. */
  public static String print(@Nullable Object view, int limit) {
    return ValuePrinter.print(view, limit);
  }

  public abstract byte[] toBytes();

  /** The encoding, read-only and with no copy made. */
  public final ByteBuffer asBuffer() {
    return ByteBuffer.wrap(bytes()).asReadOnlyBuffer();
  }

  /** One line of text, cut after {@code limit} characters. */
  public final String toString(int limit) {
    return ValuePrinter.print(view(), limit);
  }

  @Override
  public final String toString() {
    return toString(Integer.MAX_VALUE);
  }

  /** Values are equal when their encodings are. */
  @Override
  public final boolean equals(@Nullable Object other) {
    if (this instanceof IntegerValue integer && other instanceof IntegerValue that) {
      return integer.isSame(that);
    }
    return other instanceof Value value && Arrays.equals(bytes(), value.bytes());
  }

  @Override
  public final int hashCode() {
    return Arrays.hashCode(bytes());
  }

  /** The encoding, which the caller must not change. */
  abstract byte[] bytes();
}
