package dev.thunkgraph.commands.state;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.thunkgraph.hashing.files.FileStat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Looks up libraries in {@code /etc/ld.so.cache}. Every program opens that file and every new
 * library rewrites it, so a trace records only the entries of the libraries that were loaded.
 */
public final class LoaderCache {
  public static final String PATH = "/etc/ld.so.cache";

  private static @Nullable FileStat read;
  private static String text = "";
  private static final Map<String, String> ENTRIES = new HashMap<>();

  private LoaderCache() {}

  /** The paths that the index has for a library's name. */
  public static synchronized String pathsOf(String name) {
    FileStat now = FileStat.ifReachable(Path.of(PATH));
    if (!Objects.equals(now, read)) {
      boolean isSteady = now == null || now.isSettled(FileStat.now());
      try {
        text = Files.readString(Path.of(PATH), ISO_8859_1);
      } catch (IOException soTheLoaderHasNoneEither) {
        text = "";
      }
      read = isSteady ? now : null;
      ENTRIES.clear();
    }
    return ENTRIES.computeIfAbsent(name, first -> pathsIn(text, name));
  }

  /** In every format of the index, a path is a C string. */
  static String pathsIn(String index, String name) {
    Set<String> paths = new TreeSet<>();
    String end = String.join("", "/", name, "\0");
    for (int at = index.indexOf(end); at >= 0; at = index.indexOf(end, at + 1)) {
      paths.add(index.substring(index.indexOf('/', index.lastIndexOf('\0', at) + 1), at + 1));
    }
    return String.join(" ", paths);
  }
}
