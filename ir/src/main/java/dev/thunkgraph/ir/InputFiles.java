package dev.thunkgraph.ir;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Expands the files and folders that the user names to a list of input files, and gives each a
 * unique stem from which its outputs are named.
 */
final class InputFiles {
  private static final List<String> ENDINGS = List.of(".ll", ".bc", ".class", ".jar");

  /** A file as the user named it. Its outputs are named by {@code stem} and an ending. */
  record Source(Path path, String stem) {}

  private InputFiles() {}

  /**
   * A folder stands for the files beneath it that have one of the endings, in their names' order.
   */
  static List<Source> of(List<Path> named) throws IOException {
    List<Path> files = new ArrayList<>();
    Set<Path> seen = new HashSet<>();
    for (Path path : named) {
      for (Path file : Files.isDirectory(path) ? beneath(path) : List.of(path)) {
        if (seen.add(absolute(file))) {
          files.add(file);
        }
      }
    }
    if (files.isEmpty()) {
      throw new IrException("there is no input");
    }
    List<String> stems = files.stream().map(file -> stem("" + file.getFileName())).toList();
    if (Set.copyOf(stems).size() < stems.size()) {
      Path common = commonFolder(files);
      List<String> paths =
          files.stream().map(file -> "" + common.relativize(absolute(file))).toList();
      stems = paths.stream().map(InputFiles::stem).toList();
      stems = Set.copyOf(stems).size() < stems.size() ? paths : stems;
    }
    List<Source> sources = new ArrayList<>();
    for (int i = 0; i < files.size(); i++) {
      sources.add(new Source(files.get(i), stems.get(i)));
    }
    return sources;
  }

  private static List<Path> beneath(Path folder) throws IOException {
    try (Stream<Path> paths = Files.walk(folder.resolve("."))) {
      List<Path> files =
          paths
              .filter(path -> ENDINGS.stream().anyMatch(path.toString()::endsWith))
              .filter(
                  path -> Files.isRegularFile(path) && !("" + path.getFileName()).startsWith("."))
              .map(path -> folder.resolve(folder.resolve(".").relativize(path)))
              .sorted()
              .toList();
      if (files.isEmpty()) {
        throw new IrException(folder + " holds no " + String.join(", ", ENDINGS) + " file");
      }
      return files;
    }
  }

  private static Path absolute(Path file) {
    return file.toAbsolutePath().normalize();
  }

  private static String stem(String name) {
    return name.endsWith(".ll") || name.endsWith(".bc")
        ? name.substring(0, name.length() - 3)
        : name;
  }

  private static Path commonFolder(List<Path> files) {
    Path common = absolute(files.get(0));
    for (Path file : files) {
      while (!absolute(file).startsWith(common) || absolute(file).equals(common)) {
        common = Objects.requireNonNull(common.getParent());
      }
    }
    return common;
  }
}
