package dev.thunkgraph.hashing.code;

import java.util.function.BiConsumer;
import java.util.Collection;
import dev.thunkgraph.hashing.Hash;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;


/** Finds and hashes the files of a class path entry that some name patterns match. */
final class ResourceFiles {
  /** Up to this many files of an entry are named among the parts of a fingerprint. */
  private static final int MOST_NAMED = 256;

private ResourceFiles() {}

  /** Adds the files of an entry that match a {@link NamePattern}, and gives their names. */
  static SortedSet<String> addFiles(
      Entry entry, Collection<String> patterns, BiConsumer<String, Hash> parts) {
    SortedSet<String> files = new TreeSet<>();
    for (String pattern : patterns) {
      if (NamePattern.isExact(pattern)) {
        files.addAll(entry.hasFile(pattern) ? Set.of(pattern) : Set.of());
        continue;
      }
      String prefix = NamePattern.prefixOf(pattern);
      for (String name : entry.listNow(prefix)) {
        if (NamePattern.matches(pattern, name)
            && !(name.endsWith(".class") && isOnlyFolder(prefix))) {
          files.add(name);
        }
      }
    }
    if (files.size() > MOST_NAMED) {
      parts.accept("resources of " + entry.label(), entry.hashOf(files));
    } else {
      for (String name : files) {
        parts.accept("resource " + name, new Sum().add(name).add(entry.hashOf(name)).finish());
      }
    }
    return files;
  }

  private static boolean isOnlyFolder(String prefix) {
    return prefix.isEmpty() || prefix.endsWith("/");
  }

}
