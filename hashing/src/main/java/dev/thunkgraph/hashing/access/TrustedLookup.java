package dev.thunkgraph.hashing.access;

import java.lang.invoke.MethodHandles.Lookup;
import java.lang.reflect.Constructor;
import org.jspecify.annotations.Nullable;

/**
 * The lookup that no access rule applies to. It is made through {@code
 * sun.reflect.ReflectionFactory}, which the JDK keeps for serialization libraries.
 */
final class TrustedLookup {
  private static final int ALL_ACCESS = -1;

  /** Null if this JVM does not allow it. */
  static final @Nullable Lookup LOOKUP = create();

  private TrustedLookup() {}

  private static @Nullable Lookup create() {
    try {
      Constructor<?> hidden =
          Lookup.class.getDeclaredConstructor(Class.class, Class.class, int.class);
      return (Lookup) constructor(Lookup.class, hidden).newInstance(Object.class, null, ALL_ACCESS);
    } catch (ReflectiveOperationException | RuntimeException | LinkageError refused) {
      return null;
    }
  }

  /** Makes a {@code type}, and runs only {@code constructor} on it. */
  static Constructor<?> constructor(Class<?> type, Constructor<?> constructor)
      throws ReflectiveOperationException {
    Class<?> factory = Class.forName("sun.reflect.ReflectionFactory");
    return (Constructor<?>)
        factory
            .getMethod("newConstructorForSerialization", Class.class, Constructor.class)
            .invoke(factory.getMethod("getReflectionFactory").invoke(null), type, constructor);
  }
}
