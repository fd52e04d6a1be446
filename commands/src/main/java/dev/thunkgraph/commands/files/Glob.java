package dev.thunkgraph.commands.files;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;

/**
 * Finds what a path or a pattern names, in the same way on disk and in a tree. Within a name,
 * {@code *}, {@code ?}, {@code [a-z]} and <code>{a,b}</code> match, but not a leading dot; {@code
 * **} is any number of folders, and as in a shell is the only part that passes no link. A name that
 * looks like a pattern matches itself too.
 */
public final class Glob {
  /** Files by their relative paths. */
  public interface Files {
    boolean exists(String path) throws IOException;

    boolean isFolder(String path, boolean followingLinks) throws IOException;

    /** The names in a folder, sorted; none if there is no such folder. */
    Collection<String> names(String folder) throws IOException;
  }

  private final Files files;
  private final String[] parts;
  private final List<@Nullable GlobSegment> matchers = new ArrayList<>();
  private final Set<String> found = new LinkedHashSet<>();

  private final Set<List<Object>> visited = new HashSet<>();

  private @Nullable PatternSyntaxException mistake;

  private Glob(String pattern, Files files) {
    this.files = files;
    this.parts = spelledOut(pattern).split("/", -1);
    for (String part : parts) {
      matchers.add(matcherOf(part));
    }
  }

  /** Null for a part that is no pattern, and is wrong only if no file has it as its name. */
  private @Nullable GlobSegment matcherOf(String part) {
    try {
      return new GlobSegment(part);
    } catch (PatternSyntaxException e) {
      mistake = e;
      return null;
    }
  }

  /** The pattern with a last part that is a name. */
  public static String spelledOut(String pattern) {
    return pattern.endsWith("/**") || pattern.equals("**") ? pattern + "/*" : pattern;
  }

  public static boolean isPattern(String path) {
    return path.indexOf('*') >= 0
        || path.indexOf('?') >= 0
        || path.indexOf('[') >= 0
        || path.indexOf('{') >= 0;
  }

  /**
   * The path itself if something is there, and all that it matches.
   *
   * @throws IllegalArgumentException if a bracket is not closed
   */
  public static Collection<String> match(String pattern, Files files) throws IOException {
    if (!isPattern(pattern)) {
      return files.exists(pattern) ? List.of(pattern) : List.of();
    }
    Glob glob = new Glob(pattern, files);
    glob.descend("", 0);
    if (glob.found.isEmpty() && glob.mistake != null) {
      throw glob.mistake;
    }
    return glob.found;
  }

  private void descend(String folder, int index) throws IOException {
    // Several ** can share out the folders of one path in very many ways.
    if (!visited.add(List.of(folder, index))) {
      return;
    }
    String part = parts[index];
    boolean last = index == parts.length - 1;
    String literal = RelativePaths.join(folder, part);
    if (last && files.exists(literal)) {
      found.add(literal);
    } else if (!last && (!isPattern(part) || files.exists(literal))) {
      descend(literal, index + 1);
    }
    GlobSegment matcher = matchers.get(index);
    if (!isPattern(part) || matcher == null) {
      return;
    }
    boolean deep = part.equals("**");
    if (deep) {
      descend(folder, index + 1);
    }
    for (String name : files.names(folder)) {
      if ((name.startsWith(".") && !part.startsWith(".")) || !(deep || matcher.matches(name))) {
        continue;
      }
      String path = RelativePaths.join(folder, name);
      if (last) {
        found.add(path);
      } else if (files.isFolder(path, !deep)) {
        descend(path, deep ? index : index + 1);
      }
    }
  }
}
