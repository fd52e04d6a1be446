package dev.thunkgraph.commands.compdb;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** A {@code compile_commands.json}, as it is now. */
public final class CompilationDatabase {
  public static final String NAME = "compile_commands.json";

  private static final Pattern LIST_OF_MAPS = Pattern.compile("\uFEFF?\\s*\\[\\s*\\{");
  private static final int SNIFFED = 256;

  final Path file;

  /**
   * By their outputs. Of several for one source, which tools that append leave, the last counts.
   */
  final Map<Path, Compilation> entries = new LinkedHashMap<>();

  /** Why an entry cannot run alone, by its output. */
  final Map<Path, String> refusals = new LinkedHashMap<>();

  /**
   * Reads a database.
   *
   * @throws ImportException if it is malformed
   */
  public CompilationDatabase(Path file) throws IOException {
    this.file = file;
    for (Compilation entry : DatabaseReader.read(file)) {
      add(entry);
    }
    for (Compilation entry : entries.values()) {
      if (!Files.exists(entry.source())) {
        refuse(entry, "its source " + entry.source() + " does not exist");
      }
      for (String word : entry.arguments()) {
        if (word.startsWith("@") || word.startsWith("-fmodule-mapper=")) {
          refuse(entry, "it needs " + word + ", which only the build keeps up to date");
        }
      }
    }
  }

  /** Whether a file is a database, and not a graph file. */
  public static boolean isOne(Path file) throws IOException {
    if (!file.toString().endsWith(".json") || !Files.isRegularFile(file)) {
      return false;
    }
    try (InputStream in = Files.newInputStream(file)) {
      return file.endsWith(NAME)
          || LIST_OF_MAPS.matcher(new String(in.readNBytes(SNIFFED), UTF_8)).lookingAt();
    }
  }

  private void add(Compilation entry) {
    Compilation other = entries.get(entry.output());
    if (other != null && !other.source().equals(entry.source()) && Files.exists(other.source())) {
      if (Files.exists(entry.source())) {
        refuse(other, "both " + other.source() + " and " + entry.source() + " are compiled to it");
      }
    } else if (other == null || other.isFrontEnd() || !entry.isFrontEnd()) {
      entries.put(entry.output(), entry);
    }
  }

  private void refuse(Compilation entry, String cause) {
    refusals.putIfAbsent(
        entry.output(),
        "%s:%d: the entry for %s cannot run alone, since %s. Build it with: thunk run %s"
            .formatted(file, entry.line(), entry.output().getFileName(), cause, manifest()));
  }

  /** Where the same build folder would have its ninja manifest. */
  Path manifest() {
    return file.resolveSibling("build.ninja");
  }

  public int size() {
    return entries.size();
  }

  /** A line for each entry that cannot run alone. */
  public List<String> refusals() {
    return List.copyOf(refusals.values());
  }

  /** The nearest folder that holds both the sources and the build folder. */
  public Path root() {
    List<Path> built = new ArrayList<>();
    List<Path> all = new ArrayList<>();
    for (Compilation entry : entries.values()) {
      built.add(entry.directory());
      built.add(entry.output().resolve("..").normalize());
      all.add(entry.source().resolve("..").normalize());
    }
    all.addAll(built);
    Path root = commonFolder(all);
    return root.getNameCount() > 0 ? root : commonFolder(built);
  }

  private static Path commonFolder(List<Path> folders) {
    Path common = folders.get(0);
    for (Path folder : folders) {
      while (!folder.startsWith(common)) {
        common = common.resolve("..").normalize();
      }
    }
    return common;
  }

  /**
   * The text of a graph file in JSON, with each entry's thunk on the line of that entry.
   *
   * @param folder the folder of the graph, which must hold the build folder
   */
  public byte[] asGraph(Path folder) throws IOException {
    return new GraphWriter(this, folder).write().getBytes(UTF_8);
  }
}
