package dev.thunkgraph.hashing.access;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Tells which classes a loader has defined so far, and which of them are initialised. */
public final class LoadedClasses {
  private record Handles(MethodHandle classes, MethodHandle isUninitialised) {}

  /** Null if this JVM does not allow it. */
  private static final @Nullable Handles HANDLES = find(TrustedLookup.LOOKUP);

  private LoadedClasses() {}

  private static @Nullable Handles find(@Nullable Lookup lookup) {
    if (lookup == null) {
      return null;
    }
    try {
      Class<?> unsafe = Class.forName("jdk.internal.misc.Unsafe");
      Object instance =
          lookup.findStatic(unsafe, "getUnsafe", MethodType.methodType(unsafe)).invoke();
      return new Handles(
          lookup.findGetter(ClassLoader.class, "classes", ArrayList.class),
          lookup.bind(
              instance, "shouldBeInitialized", MethodType.methodType(boolean.class, Class.class)));
    } catch (Throwable absent) {
      return null;
    }
  }

  /**
   * The classes after the first {@code skipped}, in order of loading; none if the JVM hides them.
   */
  @SuppressWarnings("unchecked")
  public static List<Class<?>> of(ClassLoader loader, int skipped) {
    if (HANDLES == null) {
      return List.of();
    }
    try {
      ArrayList<Class<?>> all = (ArrayList<Class<?>>) HANDLES.classes.invokeExact(loader);
      synchronized (all) {
        return skipped == all.size() ? List.of() : List.copyOf(all.subList(skipped, all.size()));
      }
    } catch (Throwable e) {
      throw new LinkageError("a getter does not throw", e);
    }
  }

  /** Whether its static initialiser has ended; true if the JVM does not tell. */
  public static boolean isInitialised(Class<?> type) {
    try {
      return HANDLES == null || !(boolean) HANDLES.isUninitialised.invokeExact(type);
    } catch (Throwable e) {
      throw new LinkageError("this question does not throw", e);
    }
  }
}
