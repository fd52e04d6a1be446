package dev.thunkgraph.hashing.reach;

import dev.thunkgraph.hashing.bytecode.JvmNames;
import dev.thunkgraph.hashing.bytecode.NoBytecodeException;
import dev.thunkgraph.hashing.classpath.ClassFile;
import dev.thunkgraph.hashing.classpath.ClassOrigin;
import dev.thunkgraph.hashing.classpath.ClassPath;
import dev.thunkgraph.hashing.classpath.LoaderEntries;
import dev.thunkgraph.hashing.code.FingerprintException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Tells a cluster which folders, jars and in-memory classes another JVM needs in order to run the
 * same code.
 */
public final class CodeLocations {
  private CodeLocations() {}

  /** Whether every JVM with this version of Thunkgraph has the class. */
  public static boolean isBuiltIn(Class<?> type) {
    return ClassOrigin.isBuiltIn(type);
  }

  /** The folders and jars that {@code type} can load from, in the order of search. */
  public static List<Path> classPath(Class<?> type) {
    return pathsOf(LoaderEntries.of(type).classPath(type));
  }

  /** The folders and jars that a loader and its parents declare, in the order of search. */
  public static List<Path> classPath(ClassLoader loader) {
    return pathsOf(new ClassPath(loader, null));
  }

  private static List<Path> pathsOf(ClassPath classPath) {
    return classPath.entries().stream().map(entry -> entry.path).distinct().toList();
  }

  /**
   * The class files, by name, that were compiled in memory with {@code type}; none if it was loaded
   * from a folder or jar.
   *
   * @throws FingerprintException if they cannot be read
   */
  public static Map<String, byte[]> inMemory(Class<?> type) {
    Map<String, byte[]> files = new TreeMap<>();
    try {
      if (!ClassOrigin.isBuiltIn(type) && ClassOrigin.of(type).entry == null) {
        for (Class<?> beside : ProgramSearch.classesInMemory(type.getNestHost())) {
          files.put(JvmNames.internal(beside) + ".class", ClassFile.of(beside).bytes);
        }
      }
    } catch (NoBytecodeException e) {
      throw new FingerprintException(String.valueOf(e.getMessage()), e);
    }
    return files;
  }
}
