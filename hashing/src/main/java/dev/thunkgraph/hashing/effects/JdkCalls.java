package dev.thunkgraph.hashing.effects;

import dev.thunkgraph.hashing.bytecode.JvmNames;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The {@link Effect}s of the methods of the JDK, and of other code that is not followed. */
public final class JdkCalls {
  /** Classes and packages in which every call but an exception's reaches the world. */
  private static final List<String> WORLD =
      List.of(
          "java/io/FileInputStream",
          "java/io/FileOutputStream",
          "java/io/FileReader",
          "java/io/FileWriter",
          "java/io/FileDescriptor",
          "java/io/RandomAccessFile",
          "java/io/Console",
          "java/nio/file/Files",
          "java/nio/file/FileStore",
          "java/nio/file/Watch",
          "java/nio/file/spi/",
          "java/nio/channels/Asynchronous",
          "java/nio/channels/DatagramChannel",
          "java/nio/channels/FileChannel",
          "java/nio/channels/Select",
          "java/nio/channels/ServerSocketChannel",
          "java/nio/channels/SocketChannel",
          "java/net/Socket",
          "java/net/ServerSocket",
          "java/net/DatagramSocket",
          "java/net/MulticastSocket",
          "java/net/NetworkInterface",
          "java/net/URLConnection",
          "java/net/HttpURLConnection",
          "java/net/JarURLConnection",
          "java/net/http/HttpClient",
          "java/net/http/WebSocket",
          "java/sql/Driver",
          "java/sql/Connection",
          "java/sql/Statement",
          "java/sql/PreparedStatement",
          "java/sql/CallableStatement",
          "java/sql/ResultSet",
          "java/sql/DatabaseMetaData",
          "java/lang/Process",
          "java/lang/management/",
          "java/lang/foreign/Linker",
          "java/lang/foreign/SymbolLookup",
          "java/util/prefs/",
          "java/util/spi/ToolProvider",
          "java/util/zip/ZipFile",
          "java/util/jar/JarFile",
          "java/rmi/",
          "java/awt/Desktop",
          "java/awt/GraphicsEnvironment",
          "java/awt/Robot",
          "java/awt/Toolkit",
          "javax/net/",
          "javax/sql/",
          "javax/naming/Context",
          "javax/naming/InitialContext",
          "javax/naming/directory/",
          "javax/management/",
          "javax/print/",
          "javax/script/",
          "javax/smartcardio/",
          "javax/sound/",
          "javax/tools/",
          "com/sun/management/",
          "com/sun/net/",
          "jdk/jshell/");

  /** Classes and packages whose methods may use the default locale and time zone. */
  private static final List<String> LOCALISED =
      List.of(
          "java/text/",
          "java/time/format/",
          "java/time/temporal/WeekFields",
          "java/util/Calendar",
          "java/util/Currency",
          "java/util/Date",
          "java/util/GregorianCalendar",
          "java/util/Scanner",
          "java/util/zip/Zip",
          "java/util/jar/",
          "java/sql/",
          "java/awt/",
          "javax/");

  /** Those that may use some default, but look up nothing about a locale. */
  private static final List<String> WITHOUT_LOCALE_DATA =
      List.of(
          "java/io/Print",
          "java/text/Normalizer",
          "java/util/Formatter",
          "java/util/jar/",
          "java/util/zip/",
          "javax/crypto/");

  /** The code that is not followed, and so is judged by the types that it takes. */
  private static final List<String> BUILT_IN =
      List.of("java/", "javax/", "jdk/", "com/sun/", "org/xml/sax/", "dev/thunkgraph/");

  private static final Set<String> REFLECTIVE_CLASSES =
      Set.of(
          "java/lang/reflect/AnnotatedElement",
          "java/lang/reflect/Constructor",
          "java/lang/reflect/Field",
          "java/lang/reflect/RecordComponent",
          "java/lang/reflect/Proxy",
          "java/io/ObjectOutputStream",
          "java/beans/Introspector",
          "java/beans/XMLEncoder");

  private static final Set<String> PLAIN_CLASS_METHODS =
      Set.of(
          "getName",
          "getSimpleName",
          "getCanonicalName",
          "getTypeName",
          "getPackage",
          "getPackageName",
          "getClassLoader",
          "getModule",
          "toString",
          "hashCode",
          "equals",
          "cast",
          "asSubclass",
          "isInstance",
          "isAssignableFrom",
          "isArray",
          "isEnum",
          "isRecord",
          "isInterface",
          "isPrimitive",
          "getComponentType",
          "getEnumConstants",
          "getSuperclass",
          "desiredAssertionStatus");

  private static final Set<String> FILE_NAME_METHODS =
      Set.of(
          "<init>",
          "getName",
          "getParent",
          "getParentFile",
          "getPath",
          "isAbsolute",
          "toPath",
          "toString",
          "equals",
          "hashCode",
          "compareTo");

  private static final Set<String> NAME_SERVICE_METHODS =
      Set.of(
          "getByName",
          "getAllByName",
          "getLocalHost",
          "getHostName",
          "getCanonicalHostName",
          "isReachable");

  private static final Set<String> GAUGES =
      Set.of(
          "availablePermits",
          "drainPermits",
          "getCount",
          "getNumberWaiting",
          "getPhase",
          "getArrivedParties",
          "getUnarrivedParties",
          "getRegisteredParties",
          "isLocked",
          "isReadLocked",
          "isWriteLocked",
          "getReadLockCount",
          "getQueueLength",
          "hasQueuedThreads",
          "getActiveCount",
          "getActiveThreadCount",
          "getCompletedTaskCount",
          "getTaskCount",
          "getQueuedTaskCount",
          "getPoolSize",
          "getCorePoolSize",
          "getLargestPoolSize",
          "getMaximumPoolSize",
          "getParallelism");

  private JdkCalls() {}

  /** What a call does besides computing; null if nothing. See also {@link #defaultsOf}. */
  public static @Nullable Effect effectOf(String owner, String name, String descriptor) {
    if (StackTraces.isRead(owner, name, descriptor)) {
      return Effect.STACK_TRACE;
    }
    return switch (owner) {
      case "java/lang/System" -> ofSystem(name);
      case "java/lang/Runtime" -> ofRuntime(name);
      case "java/lang/Integer", "java/lang/Long", "java/lang/Boolean" ->
          when(name.startsWith("get") && descriptor.startsWith("(Ljava/lang/S"), Effect.PROPERTY);
      case "org/slf4j/MDC" -> when(name.startsWith("get"), Effect.SAMPLE);
      case "java/lang/Math", "java/lang/StrictMath" -> when(name.equals("random"), Effect.SAMPLE);
      case "java/lang/Thread" ->
          when(name.matches("getName|getId|threadId|getAllStackTraces"), Effect.SAMPLE);
      case "java/lang/Class", "java/lang/Module" -> ofClass(owner, name);
      case "java/lang/ClassLoader", "java/net/URLClassLoader" -> ofLoader(owner, name);
      case "java/lang/reflect/Method" ->
          name.equals("invoke") ? Effect.INVOCATION : Effect.REFLECTION;
      case "java/lang/invoke/MethodHandles$Lookup" ->
          when(name.startsWith("find") || name.startsWith("unreflect"), Effect.INVOCATION);
      case "java/io/ObjectInputStream", "java/beans/XMLDecoder" ->
          when(name.equals("readObject") || name.equals("readUnshared"), Effect.CLASS_BY_NAME);
      case "java/lang/Package" ->
          when(name.startsWith("getImpl") || name.startsWith("getSpec"), Effect.RESOURCE);
      case "java/security/Security" -> name.equals("getProperty") ? Effect.SAMPLE : Effect.SECURITY;
      case "java/security/MessageDigest" -> when(name.equals("getInstance"), Effect.DIGEST);
      case "java/security/DigestInputStream", "java/security/DigestOutputStream" -> null;
      case "javax/crypto/Mac" -> Effect.DIGEST;
      case "java/util/ServiceLoader" -> when(name.startsWith("load"), Effect.SERVICE);
      case "java/util/ResourceBundle" -> when(name.equals("getBundle"), Effect.RESOURCE);
      case "java/io/File" ->
          name.startsWith("getAbsolute")
              ? Effect.PROPERTY
              : when(!FILE_NAME_METHODS.contains(name), Effect.WORLD);
      case "java/nio/file/Path" ->
          name.equals("toAbsolutePath")
              ? Effect.PROPERTY
              : when(
                  name.equals("toRealPath") || name.equals("toUri") || name.equals("register"),
                  Effect.WORLD);
      case "java/nio/file/FileSystems" -> when(!name.equals("getDefault"), Effect.WORLD);
      case "java/nio/file/PathMatcher", "dev/thunkgraph/graph/Outside" -> null;
      case "java/lang/ProcessBuilder" ->
          when(name.startsWith("start") || name.equals("environment"), Effect.WORLD);
      case "java/net/URL" ->
          name.equals("openStream")
              ? Effect.URL_READ
              : when(name.startsWith("open") || name.equals("getContent"), Effect.WORLD);
      case "java/net/InetAddress", "java/net/Inet4Address", "java/net/Inet6Address" ->
          when(NAME_SERVICE_METHODS.contains(name), Effect.WORLD);
      case "java/net/InetSocketAddress" ->
          when(
              name.equals("getHostName")
                  || (name.equals("<init>") && descriptor.startsWith("(Ljava/lang/S")),
              Effect.WORLD);
      default -> ofOther(owner, name, descriptor);
    };
  }

  /** Whether a call can give a URL, if it is no search for a resource. */
  static boolean makesUrl(String owner, String name, String descriptor) {
    return descriptor.endsWith("Ljava/net/URL;")
        || (owner.equals("java/net/URL") && name.equals("<init>"));
  }

  private static @Nullable Effect when(boolean applies, Effect effect) {
    return applies ? effect : null;
  }

  private static @Nullable Effect ofSystem(String name) {
    return switch (name) {
      case "getProperty", "getProperties" -> Effect.PROPERTY;
      case "getenv" -> Effect.VARIABLE;
      case "nanoTime", "currentTimeMillis" -> Effect.SAMPLE;
      case "in", "console", "inheritedChannel", "load", "loadLibrary" -> Effect.WORLD;
      default -> null;
    };
  }

  private static @Nullable Effect ofRuntime(String name) {
    return switch (name) {
      case "availableProcessors" -> Effect.PROCESSORS;
      case "version" -> Effect.PROPERTY;
      case "freeMemory", "totalMemory", "maxMemory" -> Effect.SAMPLE;
      case "exec", "load", "loadLibrary" -> Effect.WORLD;
      default -> null;
    };
  }

  private static @Nullable Effect ofClass(String owner, String name) {
    if (name.startsWith("getResource")) {
      return Effect.RESOURCE;
    }
    return name.equals("forName")
        ? Effect.CLASS_BY_NAME
        : when(owner.endsWith("Class") && !PLAIN_CLASS_METHODS.contains(name), Effect.REFLECTION);
  }

  private static @Nullable Effect ofLoader(String owner, String name) {
    if (name.contains("Resource") || name.equals("resources")) {
      return Effect.RESOURCE;
    }
    boolean readsOtherCode =
        owner.startsWith("java/net") && (name.equals("<init>") || name.equals("newInstance"));
    return name.equals("loadClass") ? Effect.CLASS_BY_NAME : when(readsOtherCode, Effect.WORLD);
  }

  private static @Nullable Effect ofOther(String owner, String name, String descriptor) {
    if (owner.endsWith("Exception") || Loggers.isLogger(owner)) {
      return when(Loggers.readsConfiguration(owner, name, descriptor), Effect.LOG_LEVEL);
    }
    if (JvmNames.startsWithAny(owner, WORLD)
        || opensByName(owner, name, descriptor)
        || parsesXml(owner, name, descriptor)) {
      return Effect.WORLD;
    }
    if (readsClock(owner, name, descriptor)
        || isRandom(owner, name, descriptor)
        || readsGauge(owner, name)) {
      return Effect.SAMPLE;
    }
    if (REFLECTIVE_CLASSES.contains(owner) || owner.endsWith("FieldUpdater")) {
      return Effect.REFLECTION;
    }
    return isPluggable(owner.replace('/', '.'))
        ? Effect.PROVIDERS
        : when(usesSecurityProviders(owner), Effect.SECURITY);
  }

  /** Access control lies in the same package, and has no providers. */
  private static boolean usesSecurityProviders(String owner) {
    return (owner.startsWith("java/security/") || owner.startsWith("javax/crypto/"))
        && !owner.matches(".*/(Access|Privileged|Permission|ProtectionDomain|CodeSource|spec/).*");
  }

  /**
   * Whether a call formats, parses or names something by the JDK's data on some locale. A call that
   * {@link #formats} is judged by its format instead.
   */
  static boolean usesLocaleData(String owner, String name, String descriptor) {
    if (owner.equals("java/util/Locale")) {
      return name.startsWith("getDisplay")
          || name.startsWith("getISO")
          || name.startsWith("getAvail");
    }
    return !name.endsWith("erCase")
        && isBuiltIn(owner)
        && !owner.endsWith("Exception")
        && !JvmNames.startsWithAny(owner, WITHOUT_LOCALE_DATA)
        && (descriptor.contains("Ljava/util/Locale;")
            || descriptor.contains("Ljava/time/format/DateTimeFormatter;")
            || defaultsOf(owner, name, descriptor).contains(Effect.LOCALE));
  }

  static boolean isBuiltIn(String className) {
    return JvmNames.startsWithAny(className, BUILT_IN);
  }

  private static boolean opensByName(String owner, String name, String descriptor) {
    String parameters = descriptor.substring(0, Math.max(0, descriptor.indexOf(')')));
    if (!isBuiltIn(owner)) {
      return false;
    }
    if (parameters.contains("Ljava/io/File;")
        || parameters.contains("Ljava/nio/file/Path;")
        || parameters.contains("Ljava/net/URL;")) {
      return true;
    }
    return parameters.startsWith("(Ljava/lang/String;")
        && switch (owner) {
          case "java/io/PrintWriter",
              "java/io/PrintStream",
              "java/util/Formatter",
              "org/xml/sax/InputSource",
              "javax/xml/transform/stream/StreamResult" ->
              name.equals("<init>");
          default -> false;
        };
  }

  /** The JDK opens whatever a document names as an entity, a DTD, a schema or an import. */
  private static boolean parsesXml(String owner, String name, String descriptor) {
    return switch (owner) {
      case "javax/xml/parsers/DocumentBuilder",
          "javax/xml/parsers/SAXParser",
          "org/xml/sax/XMLReader",
          "org/xml/sax/helpers/XMLFilterImpl",
          "org/w3c/dom/ls/LSParser" ->
          name.startsWith("parse");
      case "javax/xml/transform/stream/StreamSource", "javax/xml/transform/sax/SAXSource" ->
          name.equals("<init>");
      case "javax/xml/stream/XMLInputFactory" -> name.startsWith("createXML");
      case "javax/xml/transform/TransformerFactory",
          "javax/xml/transform/sax/SAXTransformerFactory",
          "javax/xml/validation/SchemaFactory" ->
          descriptor.contains("Ljavax/xml/transform/Source;");
      case "javax/xml/transform/Templates" -> name.equals("newTransformer");
      case "javax/xml/xpath/XPath", "javax/xml/xpath/XPathExpression" ->
          descriptor.contains("Lorg/xml/sax/InputSource;");
      default -> false;
    };
  }

  /** Whether it asks for the state of a lock, latch or thread pool, which no identity holds. */
  private static boolean readsGauge(String owner, String name) {
    return owner.startsWith("java/util/concurrent/") && GAUGES.contains(name);
  }

  /** Whether a call may use the rules of a time zone, which change with the JDK's updates. */
  static boolean usesZoneRules(String owner, String descriptor) {
    return isBuiltIn(owner) && (owner.contains("Zone") || descriptor.contains("Zone"));
  }

  private static boolean readsClock(String owner, String name, String descriptor) {
    if (owner.startsWith("java/time/")) {
      return (name.equals("now") || name.equals("dateNow") || name.startsWith("tick"))
          ? !descriptor.startsWith("(Ljava/time/Clock;")
          : name.startsWith("system") && !owner.contains("Zone");
    }
    return switch (owner) {
      case "java/util/Date" -> name.equals("<init>") && descriptor.equals("()V");
      case "java/util/Calendar" -> name.equals("getInstance");
      case "java/security/cert/X509Certificate" ->
          name.equals("checkValidity") && descriptor.equals("()V");
      case "java/security/cert/CertPathValidator" -> name.equals("validate");
      case "java/security/cert/CertPathBuilder" -> name.equals("build");
      case "java/util/GregorianCalendar" ->
          name.equals("getInstance") || (name.equals("<init>") && !descriptor.startsWith("(I"));
      // These write the time of day into their output.
      case "java/util/Properties" -> name.equals("store") || name.equals("save");
      case "java/util/zip/ZipOutputStream", "java/util/jar/JarOutputStream" ->
          name.equals("putNextEntry");
      case KnownLibraries.STOPWATCH ->
          name.startsWith("create") || name.startsWith("elapsed") || name.equals("toString");
      case "com/github/benmanes/caffeine/cache/Ticker" -> name.equals("read");
      default -> false;
    };
  }

  private static boolean isRandom(String owner, String name, String descriptor) {
    return switch (owner) {
      case "java/util/Random", "java/util/SplittableRandom" ->
          name.equals("<init>") && descriptor.equals("()V");
      case "java/util/concurrent/ThreadLocalRandom" -> name.equals("current");
      case "java/security/SecureRandom" -> name.equals("<init>") || name.startsWith("getInstance");
      case "java/security/KeyPairGenerator", "javax/crypto/KeyGenerator" -> name.startsWith("gen");
      // Given no parameters, it may make up an initialisation vector or padding.
      case "javax/crypto/Cipher" -> name.equals("init") && !descriptor.contains("Parameter");
      case "java/util/UUID" -> name.equals("randomUUID");
      case "java/util/Collections" -> name.equals("shuffle") && !descriptor.contains("Random");
      default ->
          owner.startsWith("java/util/random/")
              && (name.equals("of")
                  || name.equals("getDefault")
                  || (name.equals("create") && descriptor.startsWith("()")));
    };
  }

  /** Whether a class is of a part of the JDK that takes its workers from the class path. */
  public static boolean isPluggable(String className) {
    return className.startsWith("javax.xml.") || className.startsWith("javax.imageio.");
  }

  /** The defaults of the JVM that a call may use. */
  static List<Effect> defaultsOf(String owner, String name, String descriptor) {
    boolean namesCharset = descriptor.contains("Ljava/nio/charset/Charset");
    return switch (owner) {
      case "java/lang/String" -> defaultsOfString(name, descriptor, namesCharset);
      case "java/io/PrintStream", "java/io/PrintWriter", "java/util/Formatter" ->
          List.of(Effect.LOCALE, Effect.CHARSET);
      case "java/io/InputStreamReader",
          "java/io/OutputStreamWriter",
          "java/io/FileReader",
          "java/io/FileWriter",
          "java/net/URLEncoder",
          "java/net/URLDecoder" ->
          allIf(!namesCharset, Effect.CHARSET);
      case "java/io/ByteArrayOutputStream" ->
          allIf(name.equals("toString") && !namesCharset, Effect.CHARSET);
      case "java/nio/charset/Charset" -> allIf(name.equals("defaultCharset"), Effect.CHARSET);
      case "java/util/Locale", "java/util/ResourceBundle" ->
          allIf(
              name.equals("getDefault") || name.startsWith("getDisplay") || name.endsWith("Bundle"),
              Effect.LOCALE);
      case "java/util/TimeZone", "java/time/ZoneId", "java/time/ZoneOffset", "java/time/Clock" ->
          allIf(
              name.contains("Default") || name.startsWith("getDisplay"),
              Effect.LOCALE,
              Effect.TIME_ZONE);
      default ->
          allIf(
              JvmNames.startsWithAny(owner, LOCALISED),
              Effect.LOCALE,
              Effect.TIME_ZONE,
              Effect.CHARSET);
    };
  }

  private static List<Effect> defaultsOfString(
      String name, String descriptor, boolean namesCharset) {
    if (name.equals("getBytes") || (name.equals("<init>") && descriptor.startsWith("([B"))) {
      return allIf(!namesCharset && !descriptor.contains("String;"), Effect.CHARSET);
    }
    boolean changesCase = name.equals("toUpperCase") || name.equals("toLowerCase");
    return allIf(
        (changesCase || name.startsWith("format")) && !descriptor.contains("Ljava/util/Locale;"),
        Effect.LOCALE);
  }

  private static List<Effect> allIf(boolean apply, Effect... effects) {
    return apply ? List.of(effects) : List.of();
  }

  /** Whether a call takes a format, in which {@code %t} prints a number as a local time. */
  static boolean formats(String owner, String name) {
    return (name.startsWith("format") || name.equals("printf"))
        && (owner.equals("java/lang/String")
            || owner.startsWith("java/io/Print")
            || owner.equals("java/util/Formatter"));
  }
}
