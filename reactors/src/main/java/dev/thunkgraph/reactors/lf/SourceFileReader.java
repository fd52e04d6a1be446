package dev.thunkgraph.reactors.lf;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.reactors.lf.object.ObjectFile;
import dev.thunkgraph.reactors.lf.resolve.SourceFile;
import dev.thunkgraph.reactors.lf.syntax.LfLimits;
import dev.thunkgraph.reactors.lf.syntax.SourcePosition;
import dev.thunkgraph.reactors.lf.syntax.SourceText;
import dev.thunkgraph.strategies.Engine;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Queue;

/**
 * Reads a {@code .lf} file and all that it imports into the store, so that the compile thunk gets
 * them as values and never touches the disk.
 */
final class SourceFileReader {

  private final Engine engine;
  private final CompileThunks build;
  private final Map<Path, String> names = new HashMap<>();
  private final Map<String, SourceFile> files = new HashMap<>();
  private final Queue<String> pending = new ArrayDeque<>();

  private SourceFileReader(Engine engine, CompileThunks build) {
    this.engine = engine;
    this.build = build;
  }

  /** Reads a file and all that it imports. The keys are the names that messages use. */
  static Map<String, SourceFile> read(Engine engine, CompileThunks build, Path root)
      throws IOException {
    SourceFileReader sources = new SourceFileReader(engine, build);
    sources.nameOf(root);
    while (!sources.pending.isEmpty()) {
      sources.read(sources.pending.remove());
    }
    return sources.files;
  }

  static boolean isSourceOrObject(String file) {
    return file.toLowerCase(Locale.ROOT).endsWith(".lf") || ObjectFile.isNamed(file);
  }

  /** The bytes of a source or an object. */
  static byte[] bytesOf(Path file) throws IOException {
    int limit = ObjectFile.isNamed(file.toString()) ? LfLimits.OBJECT_BYTES : LfLimits.FILE_BYTES;
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(limit + 1);
      if (bytes.length > limit) {
        throw SourcePosition.startOf(file.toString())
            .error("the file is larger than " + (limit >> 20) + " MiB");
      }
      return bytes;
    }
  }

  /** Jars and folders as one tree, in which their names keep their order. */
  static Tree classPath(Engine engine, List<Path> paths) throws IOException {
    Map<String, TreeEntry> entries = new HashMap<>();
    for (Path path : paths) {
      Tree tree = engine.snapshot(path.toRealPath());
      String name = Integer.toString(1_000_000 + entries.size());
      if (Files.isDirectory(path)) {
        entries.put(name, tree);
      } else {
        entries.put(name + ".jar", engine.content().list(tree).values().iterator().next());
      }
    }
    return engine.content().putTree(entries);
  }

  /**
   * The name of a file in the program, which queues it if it is new. Two paths to one file give one
   * name.
   */
  private String nameOf(Path file) throws IOException {
    String name = names.putIfAbsent(file.toRealPath(), file.toString());
    if (name == null) {
      name = file.toString();
      pending.add(name);
    }
    return name;
  }

  private void read(String name) throws IOException {
    Path file = Path.of(name);
    byte[] bytes = bytesOf(file);
    Blob blob = engine.content().put(bytes);
    Map<String, String> imports = new HashMap<>();
    if (!ObjectFile.isNamed(name) && new String(bytes, UTF_8).contains("import")) {
      for (SourceText path : CompileThunks.force(engine, build.imports(name, blob))) {
        imports.put(path.text(), nameOf(find(file, path)));
        if (names.size() > LfLimits.FILES) {
          throw path.error("a program may have at most " + LfLimits.FILES + " files");
        }
      }
    }
    files.put(name, new SourceFile(blob, imports));
  }

  private static Path find(Path importer, SourceText path) throws IOException {
    if (!isSourceOrObject(path.text())) {
      throw path.error("only a .lf file or a .jar object can be imported");
    }
    Path file =
        (Files.isSymbolicLink(importer) ? importer.toRealPath() : importer)
            .resolveSibling(path.text());
    if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
      throw path.error("there is no file " + file + " that can be read");
    }
    Path plain = file.normalize();
    return Files.exists(plain) && Files.isSameFile(plain, file) ? plain : file;
  }
}
