package dev.thunkgraph.hashing.code;

import java.util.Set;

/** The methods of the JDK through which code depends on more than its bytecode names. */
final class JdkCalls {
  private static final Set<String> REFLECTIVE_CLASSES =
      Set.of(
          "java/lang/reflect/Method",
          "java/lang/reflect/Field",
          "java/lang/reflect/Constructor",
          "java/lang/reflect/RecordComponent",
          "java/lang/reflect/Proxy",
          "java/lang/invoke/MethodHandles$Lookup",
          "java/lang/ClassLoader",
          "java/net/URLClassLoader",
          "java/util/ServiceLoader",
          "java/util/concurrent/atomic/AtomicIntegerFieldUpdater",
          "java/util/concurrent/atomic/AtomicLongFieldUpdater",
          "java/util/concurrent/atomic/AtomicReferenceFieldUpdater",
          "java/io/ObjectInputStream",
          "java/io/ObjectOutputStream",
          "java/beans/Introspector",
          "java/beans/XMLDecoder",
          "java/beans/XMLEncoder",
          "java/sql/DriverManager",
          "javax/script/ScriptEngineManager");

  private static final Set<String> PLAIN_CLASS_METHODS =
      Set.of(
          "getName",
          "getSimpleName",
          "getCanonicalName",
          "getTypeName",
          "getPackageName",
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

  private JdkCalls() {}

  /** Adds what a call of this method looks up. */
  static void addLookups(String owner, String name, Set<Lookup> lookups) {
    if (findsResources(owner, name)) {
      lookups.add(Lookup.RESOURCES);
    } else if (owner.equals("java/lang/Class")
        ? !PLAIN_CLASS_METHODS.contains(name)
        : REFLECTIVE_CLASSES.contains(owner)) {
      lookups.add(Lookup.CODE);
    } else if (readsSettings(owner, name)) {
      lookups.add(Lookup.SETTINGS);
    } else if (owner.startsWith("javax/") && isPluggable(owner.replace('/', '.'))) {
      lookups.add(Lookup.PROVIDERS);
    }
  }

  /** Whether a class is of a part of the JDK that takes its workers from the class path. */
  static boolean isPluggable(String className) {
    return className.startsWith("javax.xml.")
        || className.startsWith("javax.imageio.")
        || className.startsWith("javax.sound.");
  }

  private static boolean findsResources(String owner, String name) {
    return switch (owner) {
      case "java/lang/Class",
          "java/lang/ClassLoader",
          "java/net/URLClassLoader",
          "java/lang/Module" ->
          name.contains("Resource") || name.equals("resources");
      default -> owner.equals("java/util/ResourceBundle");
    };
  }

  private static boolean readsSettings(String owner, String name) {
    return switch (owner) {
      case "java/lang/System" -> name.startsWith("getPropert") || name.equals("getenv");
      case "java/lang/Integer" -> name.equals("getInteger");
      case "java/lang/Long" -> name.equals("getLong");
      case "java/lang/Boolean" -> name.equals("getBoolean");
      default -> false;
    };
  }
}
