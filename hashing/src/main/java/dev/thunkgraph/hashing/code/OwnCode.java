package dev.thunkgraph.hashing.code;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Tells a program's own code, which counts method by method, from libraries. It is the classes in
 * folders, and those in any jar whose packages start as the function's do.
 */
final class OwnCode {


  final Class<?> function;
  final ClassPath classPath;
  private final @Nullable Entry home;
  private final String folder;
  private final Map<Class<?>, Boolean> known = new ConcurrentHashMap<>();

  OwnCode(Class<?> function) {
    this.function = function;
    classPath = Loader.of(function).classPath(function);
    home = Origin.of(function).entry;
    folder = Names.folderOf(Names.internal(function));
  }

  boolean contains(Class<?> type) {
    Boolean isOwn = known.get(type);
    if (isOwn == null) {
      isOwn = !Origin.isFixed(type) && contains(Origin.of(type).entry, Names.internal(type));
      known.put(type, isOwn);
    }
    return isOwn;
  }

  private boolean contains(@Nullable Entry entry, String className) {
    if (Names.folderOf(className).equals(folder) && (!folder.isEmpty() || entry == home)) {
      return true;
    }
    return (entry == null || !entry.isJar)
        ? !KnownLibraries.contains(className)
        : entry == home && className.indexOf('/') < 0;
  }

  /** Whether a jar has classes of the program in it. */
  boolean isPartlyIn(Entry jar) {
    return jar == home || (!folder.isEmpty() && jar.mayHave(folder));
  }

  /** The folders of the class path, and the jars that have classes of the program. */
  List<Entry> entries() {
    Libraries search =
        folder.isEmpty() ? null : Libraries.of(this, new TreeSet<>(Set.of("program")));
    List<Entry> entries = new ArrayList<>();
    for (Entry entry : classPath.entries()) {
      if (!entry.isJar || entry == home || (search != null && search.uses(entry))) {
        entries.add(entry);
      }
    }
    return entries;
  }

  /** The program's class files in one of its {@link #entries}. */
  List<String> filesIn(Entry entry) {
    List<String> files = new ArrayList<>();
    for (String file : entry.files()) {
      if (file.endsWith(".class") && !file.endsWith("-info.class") && contains(entry, file)) {
        files.add(file);
      }
    }
    return files;
  }

  /** What a {@link Libraries} analysis depends on besides the class path. */
  String describe() {
    return folder + " " + (home == null || !home.isJar ? "" : home.id);
  }


}
