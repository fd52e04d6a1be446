package dev.thunkgraph.hashing.effects;

import java.util.regex.Pattern;
import org.objectweb.asm.Type;

/** Tells the calls that log from those that read how logging is configured. */
public final class Loggers {
  /** The classes that hold configuration, unlike levels, markers and messages. */
  private static final Pattern CONFIGURED =
      Pattern.compile(
          ".*(Logger|Log|Category|LogManager|LoggerFactory|Context|Handler|Appender|Config|Configuration)");

  private static final Pattern LEVEL_QUERY =
      Pattern.compile(
          "(is.*Enabled|getLevel|getEffectiveLevel|getName)\\(\\).*"
              + "|(isLoggable|isEnabled.*)\\(L[^;]*(Level|Priority);\\)Z");

  private Loggers() {}

  /** Whether a class belongs to a logging library. */
  public static boolean isLogger(String className) {
    return className.startsWith("java/util/logging/")
        || className.startsWith("java/lang/System$Logger")
        || KnownLibraries.isLogging(className);
  }

  /** Whether a call gives its caller nothing but more of the logging library's objects. */
  static boolean onlyLogs(String owner, String name, String descriptor) {
    return isLogger(owner)
        && (descriptor.endsWith(")V") || isLogger(resultOf(descriptor)))
        && !readsConfiguration(owner, name, descriptor);
  }

  /** Looking for a logger does not. */
  static boolean readsConfiguration(String owner, String name, String descriptor) {
    return isLogger(owner)
        && (name.startsWith("is") || name.startsWith("get") || name.startsWith("has"))
        && CONFIGURED.matcher(owner).matches()
        && !CONFIGURED.matcher(resultOf(descriptor)).matches();
  }

  /** Whether a logger's method gives only what its name and its levels decide. */
  public static boolean readsLevel(String name, String descriptor) {
    return LEVEL_QUERY.matcher(name + descriptor).matches();
  }

  private static String resultOf(String descriptor) {
    return Type.getReturnType(descriptor).getInternalName();
  }
}
