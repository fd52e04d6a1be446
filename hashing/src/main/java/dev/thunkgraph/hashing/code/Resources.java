package dev.thunkgraph.hashing.code;

import dev.thunkgraph.hashing.Hash;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The files of the class path that a library may load on a function's behalf. */
final class Resources {
  private final OwnCode own;
  private final Set<String> named = new HashSet<>();

  /** The {@code strings} are the function's constants. */
  Resources(OwnCode own, List<String> strings) {
    this.own = own;
    for (String text : strings) {
      // javac joins the constants of a concatenation with this character.
      for (String part : text.split("\u0001", -1)) {
        String name = part.substring(part.indexOf(':') + 1);
        named.add(name.startsWith("/") ? name.substring(1) : name);
      }
    }
    named.remove("");
  }

  void write(Sum sum, Parts parts) {
    for (Entry entry : Loader.classPath(own.function)) {
      List<String> files = chosenOf(entry);
      if (!files.isEmpty()) {
        Hash hash = entry.isJar ? entry.checksums(files) : hashOf(entry, files);
        sum.add(hash);
        parts.add("resources", hash);
      }
    }
  }

  /** All of the program's own, unless they lie among the user's other files; and all it names. */
  private List<String> chosenOf(Entry entry) {
    boolean isOwn =
        entry.isJar ? entry == own.home : !Path.of("").toAbsolutePath().startsWith(entry.path);
    List<String> chosen = new ArrayList<>();
    for (String name : entry.files()) {
      if (!name.endsWith(".class") && ((isOwn && !name.startsWith("META-INF/")) || isNamed(name))) {
        chosen.add(name);
      }
    }
    return chosen;
  }

  private boolean isNamed(String file) {
    int start = file.lastIndexOf('/') + 1;
    return named.contains(file)
        || named.contains(file.substring(start))
        || named.contains(file.substring(0, start));
  }

  private static Hash hashOf(Entry entry, List<String> files) {
    Sum sum = new Sum();
    for (String name : files) {
      sum.add(name).add(entry.hashOf(name));
    }
    return sum.finish();
  }
}
