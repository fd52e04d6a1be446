package dev.thunkgraph.graph.sources;

import java.util.ArrayList;
import java.util.List;

/** Paths inside a tree: relative, with {@code /} between names. */
public final class TreePaths {
  private TreePaths() {}

  /** The names on a path, with {@code .} and {@code ..} taken out. The root has none. */
  public static List<String> split(String path) {
    if (path.startsWith("/")) {
      throw outside(path);
    }
    List<String> names = new ArrayList<>();
    for (String name : path.split("/", -1)) {
      if (name.equals("..")) {
        if (names.isEmpty()) {
          throw outside(path);
        }
        names.remove(names.size() - 1);
      } else if (!name.isEmpty() && !name.equals(".")) {
        names.add(name);
      }
    }
    return names;
  }

  /** True only if {@link #split} would take nothing out. It passes over hidden names too. */
  static boolean isNormal(String path) {
    char previous = '/';
    for (int i = 0; i < path.length(); previous = path.charAt(i++)) {
      if (previous == '/' && (path.charAt(i) == '/' || path.charAt(i) == '.')) {
        return false;
      }
    }
    return previous != '/';
  }

  private static IllegalArgumentException outside(String path) {
    return new IllegalArgumentException(
        "'" + path + "' is outside the tree: a path is relative to the tree's root");
  }
}
