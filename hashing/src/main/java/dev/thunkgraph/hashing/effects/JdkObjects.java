package dev.thunkgraph.hashing.effects;

import dev.thunkgraph.hashing.Ref;
import dev.thunkgraph.hashing.bytecode.JvmNames;
import dev.thunkgraph.hashing.classpath.ClassOrigin;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.File;
import java.io.FileDescriptor;
import java.io.StringWriter;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.net.InetAddress;
import java.net.URI;
import java.net.URL;
import java.nio.Buffer;
import java.nio.charset.Charset;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.security.Key;
import java.security.MessageDigest;
import java.text.DateFormatSymbols;
import java.text.DecimalFormat;
import java.text.SimpleDateFormat;
import java.time.Clock;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.time.chrono.Chronology;
import java.time.temporal.WeekFields;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Calendar;
import java.util.Collection;
import java.util.Collections;
import java.util.Currency;
import java.util.Date;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.SimpleTimeZone;
import java.util.SortedMap;
import java.util.TimeZone;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.random.RandomGenerator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Classifies objects of the JDK and of Thunkgraph for hashing: which are plain values, which are
 * irrelevant to a result, which are live resources, and which fields are only caches.
 */
public final class JdkObjects {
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

  /** Classes that are there to log, to synchronise or to run tasks. */
  private static final List<String> INERT =
      List.of(
          "java/util/concurrent/locks/",
          "java/util/concurrent/CountDownLatch",
          "java/util/concurrent/CyclicBarrier",
          "java/util/concurrent/Phaser",
          "java/util/concurrent/Semaphore",
          "java/util/concurrent/ThreadLocalRandom",
          "java/util/Timer",
          "java/lang/ThreadGroup",
          "java/lang/ref/Cleaner",
          "java/lang/ref/ReferenceQueue",
          "java/security/AccessControlContext",
          "sun/util/logging/",
          "jdk/internal/logger/",
          "jdk/internal/net/http/HttpClient",
          "dev/thunkgraph/store/",
          "dev/thunkgraph/strategies/Engine",
          "dev/thunkgraph/strategies/scheduler/");

  /** Fields that hold what their objects work with or have worked out. */
  private static final Set<String> SCRATCH =
      Set.of(
          "DecimalFormat.digitList",
          "DecimalFormat.isFastPath",
          "DecimalFormat.fastPathCheckNeeded",
          "DecimalFormat.fastPathData",
          "DecimalFormat.bigIntegerMultiplier",
          "DecimalFormat.bigDecimalMultiplier",
          "DecimalFormat.positivePrefixFieldPositions",
          "DecimalFormat.positiveSuffixFieldPositions",
          "DecimalFormat.negativePrefixFieldPositions",
          "DecimalFormat.negativeSuffixFieldPositions",
          "DecimalFormatSymbols.hashCode",
          "DateFormatSymbols.cachedHashCode",
          "DateFormatSymbols.lastZoneIndex",
          "RuleBasedCollator.primResult",
          "RuleBasedCollator.secResult",
          "RuleBasedCollator.terResult",
          "RuleBasedCollator.sourceCursor",
          "RuleBasedCollator.targetCursor",
          "ThreadLocal.threadLocalHashCode",
          "Throwable.backtrace",
          "Throwable.depth",
          "Throwable.stackTrace",
          "ZoneRules.lastRulesCache");

  private JdkObjects() {}

  /** Whether it is a value with no parts to look into. */
  public static boolean isPlainValue(Object object) {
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

  /** Whether it is what a field holds before it is assigned. */
  public static boolean isDefault(@Nullable Object object) {
    return object == null
        || Boolean.FALSE.equals(object)
        || (object instanceof Character letter && letter == 0)
        || (isPlainValue(object) && object instanceof Number number && number.doubleValue() == 0);
  }

  /** All that defines an immutable object whose fields hold more than that; else null. */
  public static @Nullable List<?> definition(Object object) {
    if (object instanceof Pattern pattern) {
      return List.of(pattern.flags(), pattern.pattern());
    }
    if (object instanceof Optional<?> optional) {
      return optional.isPresent() ? List.of(optional.get()) : List.of();
    }

    if (object instanceof Key key && key.getEncoded() != null) {
      return List.of(key.getAlgorithm(), HexFormat.of().formatHex(key.getEncoded()));
    }
    if (object instanceof InetAddress address) {
      return List.of(address.toString());
    }
    boolean printsAll =
        object instanceof Charset
            || object instanceof Locale
            || object instanceof Path
            || object instanceof File
            || object instanceof URI
            || object instanceof URL
            || object instanceof MathContext
            || object instanceof Currency
            || object instanceof HexFormat
            || object instanceof Chronology
            || object instanceof Package
            || object instanceof WeekFields
            || object instanceof java.lang.reflect.TypeVariable
            || object.getClass().getName().startsWith("java.time.temporal.WeekFields$")
            || object
                .getClass()
                .getName()
                .startsWith("java.time.format.DateTimeFormatterBuilder$Zone");
    return printsAll ? List.of(object.toString()) : null;
  }

  static boolean isAtomic(Object object) {
    return object.getClass().getPackageName().equals("java.util.concurrent.atomic");
  }

  /** Whether it holds numbers or a flag, and no object. */
  public static boolean isCounter(Object object) {
    return isAtomic(object) && !object.getClass().getName().contains("Reference");
  }

  /** What a mutable holder that is no collection holds now, or null if it is not known. */
  @SuppressWarnings("JavaUtilDate")
  public static @Nullable List<?> held(Object object) {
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
    if (object instanceof Reference<?> reference) {
      return Collections.singletonList(reference.get());
    }
    if (object instanceof MessageDigest digest) {
      try {
        return List.of(
            digest.getAlgorithm(), Arrays.toString(((MessageDigest) digest.clone()).digest()));
      } catch (CloneNotSupportedException soItsFieldsCount) {
        return null;
      }
    }
    if (object instanceof TimeZone zone) {
      return List.of(
          zone.getID(), zone.getRawOffset(), zone instanceof SimpleTimeZone ? zone.toString() : "");
    }
    if (object instanceof SimpleDateFormat format) {
      return settingsOf(format);
    }
    if (object instanceof Date date) {
      return List.of(
          date.getTime(),
          date.getClass().getName().endsWith("Timestamp") ? date.toInstant().toString() : "");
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

  /** Its fields also hold the time at which it was made, and the last date that it has seen. */
  @SuppressWarnings("JavaUtilDate")
  private static List<?> settingsOf(SimpleDateFormat format) {
    Calendar calendar = format.getCalendar();
    DateFormatSymbols symbols = format.getDateFormatSymbols();
    return List.of(
        format.toPattern(),
        Objects.requireNonNull(held(format.getTimeZone())).toString(),
        format.isLenient(),
        calendar.getCalendarType(),
        calendar.getFirstDayOfWeek(),
        calendar.getMinimalDaysInFirstWeek(),
        format.get2DigitYearStart().toInstant().atOffset(ZoneOffset.UTC).getYear(),
        format.getNumberFormat() instanceof DecimalFormat digits
            ? digits.getDecimalFormatSymbols().getZeroDigit()
            : '0',
        Arrays.deepToString(
            new String[][] {
              symbols.getEras(),
              symbols.getMonths(),
              symbols.getShortMonths(),
              symbols.getWeekdays(),
              symbols.getShortWeekdays(),
              symbols.getAmPmStrings()
            }));
  }

  /** Whether a field of a type of the JDK, given by its descriptor, may hold data that changes. */
  public static boolean isContainerType(String descriptor) {
    for (String kind :
        List.of(
            "Map;",
            "List;",
            "Set;",
            "Collection;",
            "Queue;",
            "Deque;",
            "table;",
            "Vector;",
            "Properties;",
            "Format;",
            "Symbols;",
            "Collator;",
            "Calendar;",
            "/Date;",
            "StringBuilder;")) {
      if (descriptor.endsWith(kind)) {
        return true;
      }
    }
    return descriptor.contains("/atomic/");
  }

  /** Whether it holds data that the program can change. */
  public static boolean isMutable(Object object) {
    Class<?> type = object.getClass();
    if (object instanceof Collection || object instanceof Map) {
      String name = type.getName();
      return !name.startsWith("java.util.ImmutableCollections$")
          && !name.startsWith("java.util.Collections$Empty")
          && !name.startsWith("java.util.Collections$Singleton")
          && !KnownLibraries.isImmutableCollection(JvmNames.internal(type));
    }
    return type.isArray()
        || isAtomic(object)
        || object instanceof StringBuilder
        || object instanceof StringBuffer
        || object instanceof BitSet
        || object instanceof Date;
  }

  /** Whether nothing that it holds changes a result, as with a logger, a lock or a thread pool. */
  @SuppressWarnings("ReferenceEquality")
  public static boolean isInert(Object object) {
    String name = JvmNames.internal(object.getClass());
    return object.getClass() == Object.class
        || object == System.out
        || object == System.err
        || object instanceof ClassLoader
        || object instanceof Module
        || object instanceof Thread
        || object instanceof ExecutorService
        || object instanceof PhantomReference
        || object == FileSystems.getDefault()
        || Loggers.isLogger(name)
        || KnownLibraries.isScratch(name)
        || (JvmNames.startsWithAny(name, INERT) && ClassOrigin.isBuiltIn(object.getClass()));
  }

  /** Whether using it reads or changes the world. */
  public static boolean isLive(Object object) {
    if (object instanceof Clock clock) {
      return clock.getClass().getName().equals("java.time.Clock$SystemClock");
    }
    if (object instanceof Closeable && ClassOrigin.isBuiltIn(object.getClass())) {
      return !(object instanceof StringWriter || object instanceof ByteArrayOutputStream);
    }
    return object instanceof RandomGenerator
        || object instanceof Process
        || object instanceof FileDescriptor
        || object.getClass().getName().equals("java.time.Clock$SystemInstantSource")
        || (!ClassOrigin.isBuiltIn(object.getClass()) && isOfDatabase(object.getClass()));
  }

  private static boolean isOfDatabase(Class<?> type) {
    for (Class<?> face : type.getInterfaces()) {
      String name = face.getName();
      if (name.equals("javax.sql.DataSource")
          || name.equals("java.sql.Connection")
          || isOfDatabase(face)) {
        return true;
      }
    }
    return type.getSuperclass() != null && isOfDatabase(type.getSuperclass());
  }

  /** Which part of the world a {@linkplain #isLive live} object stands for; null if unknown. */
  public static @Nullable List<?> addressOf(Object object) {
    if (object instanceof InstantSource) {
      return List.of(object.toString());
    }
    SortedMap<String, String> address = new TreeMap<>();
    for (Method method :
        isOfDatabase(object.getClass()) ? object.getClass().getMethods() : new Method[0]) {
      if (method.getParameterCount() == 0
          && method.getName().matches("(?i)get(Jdbc)?(Url|User|Username|Schema|Catalog)")) {
        try {
          address.put(method.getName(), String.valueOf(method.invoke(object)));
        } catch (ReflectiveOperationException e) {
          return null;
        }
      }
    }
    return address.values().stream().anyMatch(text -> text.startsWith("jdbc:"))
        ? List.copyOf(address.values())
        : null;
  }

  /** Whether it stands for code or memory that no field shows. */
  public static boolean isOpaque(Object object) {
    return object instanceof MethodHandle
        || object instanceof MethodHandles.Lookup
        || object instanceof ClassValue
        || object instanceof Future
        || (object instanceof Buffer buffer && buffer.isDirect())
        || object.getClass().getName().startsWith("jdk.internal.foreign.")
        || object.getClass().getName().startsWith("java.util.zip.")
        || object.getClass().isHidden();
  }

  /** Whether it reads and writes a field of whatever object it is given. */
  public static boolean isFieldAccessor(Object object) {
    return object instanceof VarHandle || object.getClass().getName().contains("FieldUpdater");
  }

  public static boolean isScratch(Field field) {
    return SCRATCH.contains(JvmNames.member(field.getDeclaringClass(), field.getName()));
  }

  /** Whether all instances of a class, or a subclass's share of them, behave alike. */
  public static boolean isStateless(Class<?> type) {
    for (Class<?> at = type; at != null && at != Enum.class; at = at.getSuperclass()) {
      if (at.getName().startsWith("java.util.Abstract") && at.getEnclosingClass() == null) {
        continue;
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
