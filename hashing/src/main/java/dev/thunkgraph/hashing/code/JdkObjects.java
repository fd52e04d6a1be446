package dev.thunkgraph.hashing.code;

import dev.thunkgraph.hashing.Ref;
import java.io.File;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.net.URI;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.time.Clock;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.Currency;
import java.util.Date;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What is known of the JDK's classes, whose fields cannot be read. */
final class JdkObjects {
  private static final Set<Class<?>> SCALARS =
      Set.of(
          String.class,
          Long.class,
          Integer.class,
          Double.class,
          Boolean.class,
          Character.class,
          Float.class,
          Short.class,
          Byte.class);

  private static final List<String> INERT =
      List.of(
          "java.util.concurrent.",
          "java.util.logging.",
          "java.io.",
          "java.lang.Object",
          "java.lang.Thread",
          "sun.util.logging.",
          "jdk.internal.logger.",
          "org.slf4j.",
          "ch.qos.logback.",
          "org.apache.logging.");

  private JdkObjects() {}

  /** Whether it is a value with no parts to look into. */
  static boolean isPlainValue(Object object) {
    Class<?> type = object.getClass();
    if (SCALARS.contains(type) || object instanceof Ref) {
      return true;
    }
    return type.getClassLoader() == null
        && (object instanceof BigInteger
            || object instanceof BigDecimal
            || object instanceof UUID
            || object instanceof OptionalInt
            || object instanceof OptionalLong
            || object instanceof OptionalDouble
            || (type.getPackageName().equals("java.time")
                && !(object instanceof Enum
                    || object instanceof Clock
                    || object instanceof Throwable)));
  }

  /** Text that says all about an immutable object, or null. */
  static @Nullable String text(Object object) {
    if (object instanceof Pattern pattern) {
      return pattern.flags() + " " + pattern.pattern();
    }
    boolean printsAll =
        object instanceof Charset
            || object instanceof Locale
            || object instanceof Path
            || object instanceof File
            || object instanceof URI
            || object instanceof MathContext
            || object instanceof Currency
            || object instanceof HexFormat;
    return printsAll ? object.toString() : null;
  }

  static boolean isAtomic(Object object) {
    return object.getClass().getPackageName().equals("java.util.concurrent.atomic");
  }

  /** Whether it holds numbers or a flag, and no object. */
  static boolean isCounter(Object object) {
    return isAtomic(object) && !object.getClass().getName().contains("Reference");
  }

  /** What a mutable holder that is no collection holds now, or null if it is not known. */
  @SuppressWarnings("JavaUtilDate")
  static @Nullable List<?> held(Object object) {
    if (object instanceof AtomicReference<?> reference) {
      return Collections.singletonList(reference.get());
    }
    if (object instanceof AtomicReferenceArray<?> array) {
      return IntStream.range(0, array.length()).mapToObj(array::get).toList();
    }
    if (object instanceof CompletableFuture<?> future
        && future.isDone()
        && !future.isCompletedExceptionally()
        && future.join() != null) {
      return List.of(future.join());
    }
    if (object instanceof Date date) {
      return List.of(date.getTime());
    }
    boolean printsAll =
        object instanceof StringBuilder
            || object instanceof StringBuffer
            || object instanceof BitSet
            || object instanceof AtomicBoolean
            || object instanceof AtomicIntegerArray
            || object instanceof AtomicLongArray
            || (object instanceof Number && isAtomic(object));
    return printsAll ? List.of(object.toString()) : null;
  }

  /** Whether it holds data that the program can change. */
  static boolean isMutable(Object object) {
    Class<?> type = object.getClass();
    if (object instanceof Collection || object instanceof Map) {
      String name = type.getName();
      return !name.startsWith("java.util.ImmutableCollections$")
          && !name.startsWith("java.util.Collections$Empty")
          && !name.startsWith("java.util.Collections$Singleton")
          && !(name.startsWith("com.google.common.collect.") && name.contains("Immutable"));
    }
    return type.isArray()
        || isAtomic(object)
        || object instanceof StringBuilder
        || object instanceof StringBuffer
        || object instanceof BitSet
        || object instanceof Date;
  }

  /** Whether it is there to log or to synchronise, so that setting it up changes no result. */
  static boolean isInert(Object object) {
    if (isAtomic(object)) {
      return false;
    }
    for (String prefix : INERT) {
      if (object.getClass().getName().startsWith(prefix)) {
        return true;
      }
    }
    return Origin.moduleOf(object.getClass().getName()) != null
        && Origin.isFixed(object.getClass());
  }

  /** Whether all instances of a class, or a subclass's share of them, behave alike. */
  static boolean isStateless(Class<?> type) {
    for (Class<?> at = type; at != null && at != Enum.class; at = at.getSuperclass()) {
      if (at.getName().startsWith("java.util.Abstract") && at.getEnclosingClass() == null) {
        continue;
      }
      // Reflection hides the fields of some classes in these packages.
      if (at == ClassLoader.class
          || at == Module.class
          || at.getPackageName().equals("java.lang.reflect")) {
        return false;
      }
      for (Field field : at.getDeclaredFields()) {
        if (!Modifier.isStatic(field.getModifiers())) {
          return false;
        }
      }
    }
    return true;
  }
}
