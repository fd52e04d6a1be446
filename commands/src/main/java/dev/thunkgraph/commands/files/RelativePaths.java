package dev.thunkgraph.commands.files;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Operations on relative paths that are strings with {@code /} between names. The empty string is
 * the root folder.
 */
public final class RelativePaths {
  /** Linux takes no longer path. */
  public static final int MAX_LENGTH = 4096;

  private RelativePaths() {}

  /**
   * The path without {@code .}, {@code ..} and spare slashes.
   *
   * @throws IllegalArgumentException if it leaves its folder
   */
  public static String normalize(String path) {
    if (path.indexOf('\0') >= 0) {
      throw new IllegalArgumentException("a path cannot hold a NUL character");
    }
    if (path.length() > MAX_LENGTH) {
      throw new IllegalArgumentException(
          "a path cannot be longer than " + MAX_LENGTH + " characters");
    }
    Optional<String> inside = resolve("", path);
    if (inside.isEmpty()) {
      throw new IllegalArgumentException(
          "the path '" + path + "' leaves its folder: it must be relative, and stay inside");
    }
    return inside.get();
  }

  /** Where {@code path} leads from {@code folder}; empty if that is outside. */
  public static Optional<String> resolve(String folder, String path) {
    if (path.startsWith("/")) {
      return Optional.empty();
    }
    List<String> names = new ArrayList<>();
    for (String name : join(folder, path).split("/", -1)) {
      if (name.equals("..")) {
        if (names.isEmpty()) {
          return Optional.empty();
        }
        names.remove(names.size() - 1);
      } else if (!name.isEmpty() && !name.equals(".")) {
        names.add(name);
      }
    }
    return Optional.of(String.join("/", names));
  }

  public static String join(String folder, String path) {
    return folder.isEmpty() ? path : folder + "/" + path;
  }

  public static String parent(String path) {
    return path.substring(0, Math.max(0, path.lastIndexOf('/')));
  }

  public static String name(String path) {
    return path.substring(path.lastIndexOf('/') + 1);
  }

  /** Whether {@code path} is {@code folder} or lies beneath it. */
  public static boolean isWithin(String path, String folder) {
    return folder.isEmpty()
        || (path.startsWith(folder)
            && (path.length() == folder.length() || path.charAt(folder.length()) == '/'));
  }
}
