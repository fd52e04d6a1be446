package dev.thunkgraph.hashing.libraries;

import dev.thunkgraph.hashing.bytecode.JvmNames;
import dev.thunkgraph.hashing.classpath.ClassOrigin;
import dev.thunkgraph.hashing.classpath.ClassPath;
import dev.thunkgraph.hashing.classpath.ClassPathEntry;
import dev.thunkgraph.hashing.classpath.LoaderEntries;
import dev.thunkgraph.hashing.effects.KnownLibraries;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Tells a program's own code, which is hashed method by method, from libraries, which are hashed
 * jar by jar. Own code is the classes in folders, and the classes in jars that share the function's
 * organisation, such as {@code com.example}.
 */
public final class OwnCode {

  public final Class<?> function;
  public final ClassPath classPath;
  private final @Nullable ClassPathEntry home;
  private final String folder;
  private final Map<Class<?>, Boolean> known = new ConcurrentHashMap<>();

  public OwnCode(Class<?> function) {
    this.function = function;
    classPath = LoaderEntries.of(function).classPath(function);
    home = ClassOrigin.of(function).entry;
    folder = JvmNames.organisationOf(JvmNames.internal(function));
  }

  public boolean contains(Class<?> type) {
    Boolean isOwn = known.get(type);
    if (isOwn == null) {
      isOwn =
          !ClassOrigin.isBuiltIn(type)
              && contains(ClassOrigin.of(type).entry, JvmNames.internal(type));
      known.put(type, isOwn);
    }
    return isOwn;
  }

  private boolean contains(@Nullable ClassPathEntry entry, String className) {
    if (JvmNames.organisationOf(className).equals(folder) && (!folder.isEmpty() || entry == home)) {
      return true;
    }
    return (entry == null || !entry.isJar)
        ? !KnownLibraries.contains(className)
        : entry == home && className.indexOf('/') < 0;
  }

  /** Whether a jar has classes of the program in it. */
  boolean isPartlyIn(ClassPathEntry jar) {
    return jar == home || (!folder.isEmpty() && jar.mayHave(folder));
  }

  /** The folders of the class path, and the jars that have classes of the program. */
  public List<ClassPathEntry> entries() {
    LibrarySummary search =
        folder.isEmpty() ? null : LibrarySummary.of(this, new TreeSet<>(Set.of("program")));
    List<ClassPathEntry> entries = new ArrayList<>();
    for (ClassPathEntry entry : classPath.entries()) {
      if (!entry.isJar || entry == home || (search != null && search.uses(entry))) {
        entries.add(entry);
      }
    }
    return entries;
  }

  /** The program's class files in one of its {@link #entries}. */
  public List<String> filesIn(ClassPathEntry entry) {
    List<String> files = new ArrayList<>();
    for (String file : entry.files()) {
      if (file.endsWith(".class") && !file.endsWith("-info.class") && contains(entry, file)) {
        files.add(file);
      }
    }
    return files;
  }

  /** What a {@link LibrarySummary} analysis depends on besides the class path. */
  String describe() {
    return folder + " " + (home == null || !home.isJar ? "" : home.id);
  }
}
