package dev.thunkgraph.hashing.access;

import dev.thunkgraph.hashing.MalformedDataException;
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
 * has no way to. It is used only for a constructor that alters what it is given.
 */
public final class RecordFields {
  private static final MethodType SETTER =
      MethodType.methodType(void.class, Object.class, Object.class);

  private final Constructor<?> blank;
  private final MethodHandle[] setters;

  private RecordFields(Constructor<?> blank, MethodHandle[] setters) {
    this.blank = blank;
    this.setters = setters;
  }

  /** Empty if this JVM does not allow it. */
  public static Optional<RecordFields> of(Class<?> record, Field[] fields) {
    Lookup lookup = TrustedLookup.LOOKUP;
    if (lookup == null || !record.isRecord()) {
      return Optional.empty();
    }
    try {
      MethodHandle[] setters = new MethodHandle[fields.length];
      for (int i = 0; i < fields.length; i++) {
        setters[i] =
            lookup.findSetter(record, fields[i].getName(), fields[i].getType()).asType(SETTER);
      }
      Constructor<?> blank = PrivateAccess.blankConstructor(record);
      return Optional.of(new RecordFields(blank, setters));
    } catch (ReflectiveOperationException | RuntimeException | LinkageError refused) {
      return Optional.empty();
    }
  }

  /** A record with exactly these fields, which its constructor has taken before. */
  public Object create(@Nullable Object[] values) {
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
