package dev.thunkgraph.hashing.classpath;

import java.net.URL;
import java.nio.file.Path;
import java.security.CodeSource;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where a class was loaded from: the JDK or Thunkgraph, a class path entry, or a source file. */
public final class ClassOrigin {
  private static final String ROOT = "dev.thunkgraph.";

  /** The package of each module. One that lies within another comes first. */
  private static final List<String> MODULES =
      List.of("hashing", "store", "graph.history", "graph", "strategies", "commands", "reactors");

  private static final ClassValue<Boolean> FIXED =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          return isJdk(type) || isThunkgraph(type);
        }
      };

  private static final ClassValue<ClassOrigin> OF_CLASS =
      new ClassValue<>() {
        @Override
        protected ClassOrigin computeValue(Class<?> type) {
          URL location = isBuiltIn(type) ? null : location(type);
          return LoaderEntries.launchesSource(type.getClassLoader())
              ? new ClassOrigin(null, LoaderEntries.pathOf(location))
              : new ClassOrigin(
                  location == null ? null : LoaderEntries.of(type).entry(location), null);
        }
      };

  /** Its folder or jar; null if it is built in, or was compiled in memory. */
  public final @Nullable ClassPathEntry entry;

  /** The source file that {@code java} was started with, if the class comes from there. */
  public final @Nullable Path source;

  private ClassOrigin(@Nullable ClassPathEntry entry, @Nullable Path source) {
    this.entry = entry;
    this.source = source;
  }

  public static ClassOrigin of(Class<?> type) {
    return OF_CLASS.get(type);
  }

  /** Whether the class is of the JDK or of Thunkgraph, whose code no fingerprint holds. */
  public static boolean isBuiltIn(Class<?> type) {
    return FIXED.get(type);
  }

  /** The module of Thunkgraph whose packages hold a class of this name, if any. */
  public static @Nullable String moduleOf(String className) {
    if (className.startsWith(ROOT)) {
      for (String module : MODULES) {
        if (className.startsWith(module + ".", ROOT.length())) {
          return ROOT + module;
        }
      }
    }
    return null;
  }

  private static boolean isJdk(Class<?> type) {
    ClassLoader loader = type.getClassLoader();
    if (loader == null || loader == ClassLoader.getPlatformClassLoader()) {
      return true;
    }
    URL location = location(type);
    return location != null
        && location.getProtocol().equals("jrt")
        && type.getModule().getName().startsWith("jdk.");
  }

  /** Tests share our package names, but not the entry that holds a module's package-info. */
  private static boolean isThunkgraph(Class<?> type) {
    String module = moduleOf(type.getName());
    if (module == null) {
      return false;
    }
    try {
      Class<?> anchor = Class.forName(module + ".package-info", false, type.getClassLoader());
      return String.valueOf(location(anchor)).equals(String.valueOf(location(type)));
    } catch (ClassNotFoundException e) {
      return false;
    }
  }

  private static @Nullable URL location(Class<?> type) {
    CodeSource source = type.getProtectionDomain().getCodeSource();
    return source == null ? null : source.getLocation();
  }
}
