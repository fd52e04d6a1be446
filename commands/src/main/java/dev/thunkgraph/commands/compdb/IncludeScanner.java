package dev.thunkgraph.commands.compdb;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Follows {@code #include} lines as text, whatever conditions are around them. It finds the files
 * that lie in no folder which is searched, such as {@code "../config.h"}.
 */
final class IncludeScanner {
  private static final Pattern LINE =
      Pattern.compile(
          "#[ \t]*(?:include|include_next|import|embed)[ \t]*[<\"]([ -~&&[^>\"]]+)[>\"]");

  private final Path root;
  private final Map<Path, List<String>> names = new HashMap<>();
  private final Map<Path, Boolean> isFile = new HashMap<>();

  IncludeScanner(Path root) {
    this.root = root;
  }

  /** The source, and every file beneath the root that it may come to read. */
  Set<Path> of(Compilation compilation) throws IOException {
    List<Path> search = compilation.paths(Compilation.SEARCH_OPTIONS);
    Set<Path> reached = new TreeSet<>();
    Deque<Path> waiting = new ArrayDeque<>(compilation.paths(Compilation.FILE_OPTIONS));
    waiting.add(compilation.source());
    while (!waiting.isEmpty()) {
      Path file = waiting.pop();
      if (file.startsWith(root)
          && isFile.computeIfAbsent(file, Files::isRegularFile)
          && reached.add(file)) {
        for (String name : namesIn(file)) {
          waiting.add(file.resolveSibling(name).normalize());
          search.forEach(folder -> waiting.add(folder.resolve(name).normalize()));
        }
      }
    }
    return reached;
  }

  private List<String> namesIn(Path file) throws IOException {
    List<String> found = names.get(file);
    if (found == null) {
      found = new ArrayList<>();
      Matcher line = LINE.matcher(Files.readString(file, StandardCharsets.ISO_8859_1));
      while (line.find()) {
        found.add(line.group(1));
      }
      names.put(file, found);
    }
    return found;
  }
}
