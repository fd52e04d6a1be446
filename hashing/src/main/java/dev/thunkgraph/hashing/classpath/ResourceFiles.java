package dev.thunkgraph.hashing.classpath;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.bytecode.HashBuilder;
import dev.thunkgraph.hashing.bytecode.StringPattern;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.BiConsumer;

/** Finds and hashes the files of a class path entry that some name patterns match. */
public final class ResourceFiles {
  /** Up to this many files of an entry are named among the parts of a fingerprint. */
  private static final int MOST_NAMED = 256;

  private ResourceFiles() {}

  /** Adds the files of an entry that match a {@link StringPattern}, and gives their names. */
  public static SortedSet<String> addFiles(
      ClassPathEntry entry, Collection<String> patterns, BiConsumer<String, Hash> parts) {
    SortedSet<String> files = new TreeSet<>();
    for (String pattern : patterns) {
      if (StringPattern.isExact(pattern)) {
        files.addAll(entry.hasFile(pattern) ? Set.of(pattern) : Set.of());
        List<String> listing = entry.listing(pattern);
        if (listing != null) {
          parts.accept(
              "resource " + pattern, HashBuilder.of(pattern + "//" + String.join("/", listing)));
        }
        continue;
      }
      String prefix = StringPattern.prefixOf(pattern);
      for (String name : entry.listNow(prefix)) {
        if (StringPattern.matches(pattern, name)
            && !(name.endsWith(".class") && isOnlyFolder(prefix))) {
          files.add(name);
        }
      }
    }
    if (files.size() > MOST_NAMED) {
      parts.accept("resources of " + entry.label(), entry.hashOf(files));
    } else {
      for (String name : files) {
        parts.accept(
            "resource " + name, new HashBuilder().add(name).add(entry.hashOf(name)).finish());
      }
    }
    return files;
  }

  private static boolean isOnlyFolder(String prefix) {
    return prefix.isEmpty() || prefix.endsWith("/");
  }
}
