package dev.thunkgraph.hashing.effects;

import dev.thunkgraph.hashing.bytecode.JvmNames;
import dev.thunkgraph.hashing.bytecode.StringPattern;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Collection;
import java.util.List;
import java.util.Set;

/**
 * Exemptions for common libraries: effects and fields that are known not to change a result. Any
 * other library is judged by its bytecode alone, which may cost caching but never gives a wrong
 * result. Each entry has a case in the tests.
 */
public final class KnownLibraries {
  static final String STOPWATCH = "com/google/common/base/Stopwatch";

  private static final String JACKSON = "com/fasterxml/jackson/";
  private static final String GUAVA = "com/google/common/";
  private static final String GSON = "com/google/gson/";
  private static final String FREEMARKER = "freemarker/";
  private static final String CONFIG = "com/typesafe/config/";
  private static final String SNAKEYAML = "org/yaml/snakeyaml/";

  private static final String PROTOBUF = "com/google/protobuf/";
  private static final List<String> ALL =
      List.of(JACKSON, GUAVA, GSON, FREEMARKER, CONFIG, PROTOBUF);

  private static final List<String> LOGGING =
      List.of(
          "org/slf4j/",
          "ch/qos/logback/",
          "org/apache/logging/",
          "org/apache/log4j/",
          "org/apache/commons/logging/",
          "freemarker/log/");

  private static final List<String> CACHES =
      List.of("com/github/benmanes/caffeine/", "com/google/common/cache/");

  /** With one of these, the JSON that Jackson reads can name any class. */
  private static final List<String> TYPE_NAMES_IN_DATA =
      List.of(
          "JsonTypeInfo$Id;CLASS",
          "JsonTypeInfo$Id;MINIMAL_CLASS",
          "DefaultTyping",
          "DefaultTypeResolverBuilder");

  /** Objects that only hold what their library can work out again. */
  private static final List<String> SCRATCH_CLASSES =
      List.of(
          JACKSON + "core/sym/",
          JACKSON + "core/util/JsonRecyclerPools",
          JACKSON + "databind/deser/DeserializerCache",
          JACKSON + "databind/ser/SerializerCache",
          JACKSON + "databind/util/LRUMap",
          JACKSON + "databind/util/RootNameLookup",
          FREEMARKER + "ext/beans/BeansModelCache",
          FREEMARKER + "ext/beans/DefaultMemberAccessPolicy",
          FREEMARKER + "ext/beans/StaticModels",
          FREEMARKER + "ext/beans/_EnumModels",
          STOPWATCH);

  /** Fields of the same kind, by the simple name of the class that declares them. */
  private static final Set<String> SCRATCH_FIELDS =
      Set.of(
          "ObjectMapper._rootDeserializers",
          "ObjectReader._rootDeserializers",
          "ObjectReader._rootDeserializer",
          "ObjectWriter._prefetch",
          "SerializedString._quotedUTF8Ref",
          "SerializedString._unquotedUTF8Ref",
          "SerializedString._quotedChars",
          "JavaType._hash",
          "TypeBindings._hashCode",
          "TypeToken.hashCode",
          "Gson.typeTokenCache",
          "TemplateCache.storage",
          "Gson.threadLocalAdapterResults",
          "JsonAdapterAnnotationTypeAdapterFactory.adapterFactoryMap",
          "LinkedTreeMap.entrySet",
          "LinkedTreeMap.keySet",
          "ClassIntrospector.cache",
          "ClassIntrospector.cacheClassNames",
          "ClassIntrospector.classIntrospectionsInProgress",
          "ClassIntrospector.clearingCounter",
          "ClassIntrospector.modelFactories",
          "StringTemplateLoader.StringTemplateSource.lastModified",
          "Version.calculatedStringValue",
          "Version.hashCode");

  /** A request for a property whose class the data can choose from among all. */
  public static final String ANY_TYPE_IN_DATA = "DefaultTyping";

  /** With one of these, that class need not extend any class of the program. */
  private static final List<String> ANY_CLASS_IN_DATA =
      List.of(
          ANY_TYPE_IN_DATA,
          "DefaultTypeResolverBuilder",
          SNAKEYAML + "inspector/TagInspector",
          SNAKEYAML + "inspector/Trusted");

  private final boolean dataNamesTypes;
  private final boolean dataNamesAnyClass;
  private final boolean usesSeededHash;

  /** For a program that makes these {@code LibrarySummary} requests. */
  public KnownLibraries(Collection<String> requests) {
    boolean found = false;
    boolean isSeeded = false;
    boolean isAny = false;
    for (String request : requests) {
      found |= letsDataNameTypes(request);
      for (String marker : ANY_CLASS_IN_DATA) {
        isAny |= request.contains(marker);
      }
      isSeeded |= request.contains(" goodFastHash ");
    }
    dataNamesTypes = found;
    dataNamesAnyClass = isAny;
    usesSeededHash = isSeeded;
  }

  public static boolean letsDataNameTypes(String text) {
    for (String marker : TYPE_NAMES_IN_DATA) {
      if (text.contains(marker)) {
        return true;
      }
    }
    return false;
  }

  /** Whether a class that loads classes by name takes any name that its data has. */
  boolean loadsAnyClassInData(String className, CallGraph.Scope libraries) {
    if (className.startsWith(SNAKEYAML)) {
      // Since version 2, a document can name a class only if an inspector allows it.
      return dataNamesAnyClass || libraries.find(SNAKEYAML + "inspector/TagInspector") == null;
    }
    return dataNamesAnyClass && dataNamesTypes && className.startsWith(JACKSON);
  }

  /** Whether a class is of one of these libraries, wherever it lies. */
  public static boolean contains(String className) {
    return JvmNames.startsWithAny(className, ALL) || isNotFollowed(className);
  }

  static boolean isLogging(String className) {
    return JvmNames.startsWithAny(className, LOGGING);
  }

  public static boolean isCache(String className) {
    return JvmNames.startsWithAny(className, CACHES);
  }

  /** Whether a method gives a new cache or collection, which nothing else holds. */
  public static boolean makesContainer(String owner, String method) {
    return isCache(owner)
        ? method.startsWith("build")
        : owner.startsWith(GUAVA + "collect/") && method.matches("new.*(Map|Set|List)(With.*)?");
  }

  /** Whether nothing that the class does by itself can change a result. */
  public static boolean isNotFollowed(String className) {
    return isLogging(className) || isCache(className) || className.equals(STOPWATCH);
  }

  /** Whether an effect in the code of a class leaves every result as it is. */
  boolean exempts(String className, Effect effect) {
    if (effect == Effect.PROCESSORS) {
      // They size tables by it.
      return contains(className);
    }
    if (effect == Effect.STACK_TRACE || effect == Effect.LOG_LEVEL) {
      // They copy traces from one exception to another, and test levels only to log.
      return (contains(className) || className.startsWith(SNAKEYAML))
          && !className.equals(GUAVA + "base/Throwables");
    }
    if (className.startsWith(JACKSON)) {
      return exemptsInJackson(className, effect);
    }
    if (className.startsWith(GSON)) {
      // Calendars are made only to be set, and addresses must be numeric.
      return effect == Effect.SAMPLE
          || effect == Effect.INVOCATION
          || (effect == Effect.WORLD && className.contains("/TypeAdapters$"));
    }
    if (className.startsWith(FREEMARKER)) {
      return effect == Effect.PROPERTY;
    }
    if (className.startsWith(SNAKEYAML)) {
      // Calendars are made only to be set.
      return effect == Effect.SAMPLE
          && (className.endsWith("$ConstructYamlTimestamp")
              || className.endsWith("$RepresentDate"));
    }
    return className.equals(GUAVA + "hash/Hashing") && effect == Effect.SAMPLE && !usesSeededHash;
  }

  private boolean exemptsInJackson(String className, Effect effect) {
    return switch (effect) {
      // Seeds of symbol tables, and calendars that are made only to be set.
      case SAMPLE -> true;
      // It calls only constructors, properties and annotated methods.
      case INVOCATION -> true;
      case CLASS_BY_NAME -> !dataNamesTypes;
      // These convert addresses and paths, for the rare class that has one.
      case WORLD ->
          className.contains("/FromStringDeserializer$")
              || className.contains("/ser/std/Inet")
              || className.contains("/ext/NioPath")
              // Its parser refuses a DTD.
              || className.contains("/ext/DOMDeserializer");
      default -> false;
    };
  }

  /** The {@link StringPattern} of the properties that an exempt class reads by computed names. */
  static String settingsOf(String className) {
    return className.substring(0, className.indexOf('/')) + "." + StringPattern.ANY;
  }

  /**
   * Whether a static field may be a setting. The rest of these libraries' are constants and caches.
   */
  public static boolean mayBeSetting(String className, String field, boolean isFinal) {
    if (className.startsWith(FREEMARKER)) {
      return field.equals("defaultObjectWrapper") || field.equals("defaultConfig");
    }
    return !contains(className) || !(isFinal || className.endsWith("/JsonReaderInternalAccess"));
  }

  /**
   * Whether an object is there to read files for its library, so that results do depend on those.
   */
  public static boolean loadsFiles(String className) {
    return className.equals(FREEMARKER + "cache/FileTemplateLoader");
  }

  static boolean isScratch(String className) {
    return JvmNames.startsWithAny(className, SCRATCH_CLASSES);
  }

  /** Whether a field of one of these libraries holds only what the library can work out again. */
  public static boolean isScratch(String className, Field field) {
    String name = field.getName();
    if (isCache(className)) {
      return !(name.contains("oader")
          || name.endsWith("Function")
          || name.endsWith("Supplier")
          || name.equals("localCache")
          || name.equals("cache")
          || name.startsWith("arg$")
          || name.startsWith("val$"));
    }
    return (className.startsWith(JACKSON)
            && Modifier.isTransient(field.getModifiers())
            && !name.equals("_timezone"))
        || SCRATCH_FIELDS.contains(JvmNames.member(className, name));
  }

  /** Whether an object changes once, from having a way to make a value to having the value. */
  public static boolean isMemoizingSupplier(String className) {
    return className.startsWith(GUAVA + "base/Suppliers$")
        && className.endsWith("MemoizingSupplier")
        && !className.contains("Expiring");
  }

  /** Whether the members of a collection are all there is to it, and they never change. */
  public static boolean isImmutableCollection(String className) {
    return className.startsWith(GUAVA + "collect/") && className.contains("Immutable");
  }
}
