package dev.thunkgraph.reactors.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The names of the classes that the preambles of {@code .lf} files declare, such as {@code
 * lf.Plant_5e1f09aa5e1f09aa$Reading}. They hold the hash of the preamble's text, so any edit of it
 * renames them, while a checkpoint has the old names.
 */
public final class PreambleNames {
  /** The resource that lists the preambles of a program, one a line. */
  public static final String INDEX = "lf/preambles";

  private static final Pattern PREAMBLE =
      Pattern.compile("(?<=^|\\[L)lf\\.([^.]+)_[0-9a-f]{16}(?=\\$|$)");

  private PreambleNames() {}

  /** Whether a class was compiled from a {@code .lf} file. */
  public static boolean isGenerated(Class<?> type) {
    return type.getName().startsWith("lf.");
  }

  /** A class's name without that hash. */
  public static String withoutHash(String name) {
    return name.contains("lf.") ? PREAMBLE.matcher(name).replaceFirst("lf.$1") : name;
  }

  /**
   * The one class of the same simple name in a preamble of today. One of the same file or reactor
   * comes first, but a file may have been renamed too.
   */
  public static Optional<Class<?>> successorOf(String name, Collection<ClassLoader> loaders) {
    Matcher old = PREAMBLE.matcher(name);
    Set<Class<?>> found = new HashSet<>();
    for (ClassLoader loader : old.find() ? loaders : List.<ClassLoader>of()) {
      for (String preamble : listedBy(loader)) {
        try {
          found.add(Class.forName(name.replace(old.group(), preamble), false, loader));
        } catch (ClassNotFoundException notThere) {
          // Another preamble may have it.
        }
      }
    }
    if (found.size() > 1) {
      found.removeIf(type -> !withoutHash(type.getName()).equals(withoutHash(name)));
    }
    return found.size() == 1 ? Optional.of(found.iterator().next()) : Optional.empty();
  }

  private static List<String> listedBy(@Nullable ClassLoader loader) {
    try (InputStream in = loader == null ? null : loader.getResourceAsStream(INDEX)) {
      return in == null ? List.of() : new String(in.readAllBytes(), UTF_8).lines().toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
