package dev.thunkgraph.hashing.code;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads what modules do not open, such as the fields of a {@code DecimalFormat} or the method
 * behind a lambda. It never writes. Without a {@link TrustedLookup}, the objects that need it
 * cannot be hashed.
 */
final class PrivateAccess {
  private PrivateAccess() {}

  /** Whether the member can now be used. */
  static boolean open(AccessibleObject member) {
    if (member.trySetAccessible()) {
      return true;
    }
    try {
      if (Override.SETTER != null) {
        Override.SETTER.invokeExact(member, true);
      }
      return Override.SETTER != null;
    } catch (Throwable refused) {
      return false;
    }
  }

  /** The methods that the class of a lambda calls, of which one is its body; none if unknown. */
  static List<Root.Call> callsOf(Class<?> lambda) {
    List<Root.Call> calls = new ArrayList<>();
    try {
      Object pool = method(Class.class, "getConstantPool").invoke(lambda);
      Method tagAt = method(pool.getClass(), "getTagAt", int.class);
      Method memberAt = method(pool.getClass(), "getMemberRefInfoAt", int.class);
      int size = (Integer) method(pool.getClass(), "getSize").invoke(pool);
      for (int i = 1; i < size; i++) {
        if (tagAt.invoke(pool, i).toString().endsWith("METHODREF")) {
          String[] member = (String[]) memberAt.invoke(pool, i);
          if (member[0].equals("java/lang/invoke/MethodHandle")) {
            return List.of();
          }
          if (!member[0].contains("$$Lambda")) {
            calls.add(new Root.Call(member[0], member[1], member[2]));
          }
        }
      }
      return calls;
    } catch (ReflectiveOperationException refused) {
      return List.of();
    }
  }

  private static Method method(Class<?> type, String name, Class<?>... parameters)
      throws NoSuchMethodException {
    Method method = type.getDeclaredMethod(name, parameters);
    open(method);
    return method;
  }

  @SuppressWarnings("JavaLangClash")
  private static final class Override {
    static final @Nullable MethodHandle SETTER = findSetter();

    private static @Nullable MethodHandle findSetter() {
      Lookup lookup = TrustedLookup.LOOKUP;
      try {
        return lookup == null
            ? null
            : lookup.findSetter(AccessibleObject.class, "override", boolean.class);
      } catch (ReflectiveOperationException | RuntimeException absent) {
        return null;
      }
    }
  }
}
