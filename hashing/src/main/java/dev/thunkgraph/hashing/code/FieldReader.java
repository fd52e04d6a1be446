package dev.thunkgraph.hashing.code;

import static java.lang.invoke.MethodType.methodType;
import static java.util.Objects.requireNonNull;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import org.jspecify.annotations.Nullable;

/**
 * Reads one field. Up to JDK 17, {@link Field#get} reads by offset. Later it first builds method
 * handles for the field, and a snapshot reads hundreds of fields once each, so there this class
 * reads by offset itself.
 */
final class FieldReader {
  /** A later JDK may lay an object out inside the field that holds it. */
  private static final int LAST_KNOWN_JDK = 25;

  private static final boolean READS_BY_OFFSET =
      Runtime.version().feature() > 17
          && Runtime.version().feature() <= LAST_KNOWN_JDK
          && TrustedLookup.LOOKUP != null;

  private static final long NO_OFFSET = -1;

  final Field field;
  private final @Nullable Object holder;
  private final long offset;

  private FieldReader(Field field, @Nullable Object holder, long offset) {
    this.field = field;
    this.holder = holder;
    this.offset = offset;
  }

  /**
   * Null if the field cannot be read.
   *
   * @param holder null for a static field, whose class must have been initialised
   */
  static @Nullable FieldReader of(Field field, @Nullable Object holder) {
    if (!READS_BY_OFFSET) {
      return PrivateAccess.open(field) ? new FieldReader(field, holder, NO_OFFSET) : null;
    }
    try {
      return Modifier.isStatic(field.getModifiers())
          ? new FieldReader(
              field,
              (Object) Offsets.STATIC_BASE.invokeExact(field),
              (long) Offsets.OF_STATIC.invokeExact(field))
          : new FieldReader(
              field,
              field.getDeclaringClass().cast(requireNonNull(holder)),
              (long) Offsets.OF_FIELD.invokeExact(field));
    } catch (RuntimeException | Error e) {
      throw e;
    } catch (Throwable e) {
      throw new LinkageError("every field has an offset", e);
    }
  }

  /** What the field holds now. */
  @Nullable Object read() {
    try {
      return offset == NO_OFFSET ? field.get(holder) : readByOffset(field.getType());
    } catch (RuntimeException | Error e) {
      throw e;
    } catch (Throwable e) {
      throw new LinkageError("the field was made accessible", e);
    }
  }

  private @Nullable Object readByOffset(Class<?> type) throws Throwable {
    if (!type.isPrimitive()) {
      return (Object) Offsets.REFERENCE.invokeExact(holder, offset);
    }
    if (type == int.class || type == float.class) {
      int bits = (int) Offsets.INT.invokeExact(holder, offset);
      return type == int.class ? (Object) bits : (Object) Float.intBitsToFloat(bits);
    }
    if (type == long.class || type == double.class) {
      long bits = (long) Offsets.LONG.invokeExact(holder, offset);
      return type == long.class ? (Object) bits : (Object) Double.longBitsToDouble(bits);
    }
    if (type == short.class || type == char.class) {
      short bits = (short) Offsets.SHORT.invokeExact(holder, offset);
      return type == short.class ? (Object) bits : (Object) (char) bits;
    }
    byte bits = (byte) Offsets.BYTE.invokeExact(holder, offset);
    return type == byte.class ? (Object) bits : (Object) (bits != 0);
  }

  /** The methods that the JDK's own reflection used to call. */
  private static final class Offsets {
    private static final String UNSAFE = "jdk.internal.misc.Unsafe";

    static final MethodHandle OF_FIELD = find("objectFieldOffset", long.class, Field.class);
    static final MethodHandle OF_STATIC = find("staticFieldOffset", long.class, Field.class);
    static final MethodHandle STATIC_BASE = find("staticFieldBase", Object.class, Field.class);
    static final MethodHandle REFERENCE = getter("Reference", Object.class);
    static final MethodHandle LONG = getter("Long", long.class);
    static final MethodHandle INT = getter("Int", int.class);
    static final MethodHandle SHORT = getter("Short", short.class);
    static final MethodHandle BYTE = getter("Byte", byte.class);

    private static MethodHandle getter(String kind, Class<?> type) {
      return find("get".concat(kind).concat("Volatile"), type, Object.class, long.class);
    }

    private static MethodHandle find(String name, Class<?> result, Class<?>... parameters) {
      try {
        Lookup lookup = requireNonNull(TrustedLookup.LOOKUP);
        Class<?> unsafe = Class.forName(UNSAFE);
        return lookup.bind(
            lookup.findStaticGetter(unsafe, "theUnsafe", unsafe).invoke(),
            name,
            methodType(result, parameters));
      } catch (Throwable e) {
        throw new LinkageError("this JDK reads fields in another way", e);
      }
    }
  }
}
