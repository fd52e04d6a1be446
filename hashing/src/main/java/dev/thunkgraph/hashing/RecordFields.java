package dev.thunkgraph.hashing;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Sets the fields of a record that no other code has seen yet, past its constructor. The language
 * has no way to, so this goes through {@code sun.reflect.ReflectionFactory}, which the JDK keeps
 * for serialization libraries. It is used only for a constructor that alters what it is given.
 */
final class RecordFields {
  private static final int ALL_ACCESS = -1;
  private static final MethodType SETTER =
      MethodType.methodType(void.class, Object.class, Object.class);

  private final Constructor<?> blank;
  private final MethodHandle[] setters;

  private RecordFields(Constructor<?> blank, MethodHandle[] setters) {
    this.blank = blank;
    this.setters = setters;
  }

  /** Empty if this JVM does not allow it. */
  static Optional<RecordFields> of(Class<?> record, Field[] fields) {
    try {
      Constructor<?> ofLookup =
          Lookup.class.getDeclaredConstructor(Class.class, Class.class, int.class);
      Lookup lookup = (Lookup) opened(Lookup.class, ofLookup).newInstance(record, null, ALL_ACCESS);
      MethodHandle[] setters = new MethodHandle[fields.length];
      for (int i = 0; i < fields.length; i++) {
        setters[i] =
            lookup.findSetter(record, fields[i].getName(), fields[i].getType()).asType(SETTER);
      }
      return Optional.of(new RecordFields(opened(record, Object.class.getConstructor()), setters));
    } catch (ReflectiveOperationException | RuntimeException | LinkageError refused) {
      return Optional.empty();
    }
  }

  /** Makes a {@code type}, and runs only {@code constructor} on it. */
  private static Constructor<?> opened(Class<?> type, Constructor<?> constructor)
      throws ReflectiveOperationException {
    Class<?> factory = Class.forName("sun.reflect.ReflectionFactory");
    return (Constructor<?>)
        factory
            .getMethod("newConstructorForSerialization", Class.class, Constructor.class)
            .invoke(factory.getMethod("getReflectionFactory").invoke(null), type, constructor);
  }

  /** A record with exactly these fields, which its constructor has taken before. */
  Object create(@Nullable Object[] values) {
    try {
      Object record = blank.newInstance();
      for (int i = 0; i < values.length; i++) {
        setters[i].invokeExact(record, values[i]);
      }
      VarHandle.storeStoreFence();
      return record;
    } catch (Error e) {
      throw e;
    } catch (Throwable e) {
      throw new MalformedDataException("the encoded fields do not fit their record", e);
    }
  }
}
