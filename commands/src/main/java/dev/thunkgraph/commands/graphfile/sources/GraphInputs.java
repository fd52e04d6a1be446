package dev.thunkgraph.commands.graphfile.sources;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thunkgraph.commands.Host;
import dev.thunkgraph.commands.Tool;
import dev.thunkgraph.commands.compdb.CompilationDatabase;
import dev.thunkgraph.commands.graphfile.GraphFileException;
import dev.thunkgraph.commands.graphfile.model.GraphFile;
import dev.thunkgraph.commands.graphfile.model.GraphTexts;
import dev.thunkgraph.commands.graphfile.outputs.OutputManifest;
import dev.thunkgraph.commands.graphfile.plan.GraphScope;
import dev.thunkgraph.commands.graphfile.syntax.DocumentName;
import dev.thunkgraph.commands.state.SystemState;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.hashing.bytes.ByteReader;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import dev.thunkgraph.hashing.files.FileStat;
import dev.thunkgraph.store.storage.SideTable;
import dev.thunkgraph.strategies.Engine;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Reads a graph file and its sources from disk into a {@link GraphScope}, and can wait for them to
 * change. The file's {@link SourcePatterns} are cached in the store, so an unchanged file is not
 * parsed.
 */
public final class GraphInputs {
  private static final long MIN_POLL_MILLISECONDS = 100;

  public final Path folder;

  private final Path file;
  private final List<String> targets;
  private final Map<String, List<String>> vars;
  private final Path out;
  private final byte[] key;

  private Optional<Path> store = Optional.empty();
  private SourcePatterns patterns = SourcePatterns.NOTHING;

  /** The state of each installed tool, which only a watch asks for. */
  private Map<String, String> toolStates = Map.of();

  /**
   * The graph file and those that it includes, or tries to, each with its signature when it was
   * read.
   */
  private final Map<Path, Long> texts = new HashMap<>();

  private boolean isWatched;

  private long sourcesSignature;

  public GraphInputs(Path file, List<String> targets, Map<String, List<String>> vars, Path out)
      throws IOException {
    this.vars = Map.copyOf(vars);
    this.file = file;
    this.targets = targets;
    this.out = out;
    this.folder =
        (CompilationDatabase.isOne(file)
                ? new CompilationDatabase(file).root()
                : Objects.requireNonNull(file.toAbsolutePath().getParent()))
            .toRealPath();
    String place =
        file.toAbsolutePath()
            .resolveSibling("")
            .toRealPath()
            .resolve(file.getFileName())
            .toString();
    this.key =
        (GraphFile.VERSION + '\0' + place + '\0' + String.join("\0", targets)).getBytes(UTF_8);
  }

  /**
   * The graph file and its sources as they are now.
   *
   * @param trusting whether to take it that the store still has the sources that it had
   */
  public GraphScope take(Engine engine, Supplier<Host> host, boolean trusting) throws IOException {
    store = engine.store().folder();
    texts.clear();
    patterns = SourcePatterns.NOTHING;
    toolStates = Map.of();
    sourcesSignature = 0;
    GraphTexts text = readText(engine);
    SourceFiles sources = scan();
    sourcesSignature = sources.signature();
    toolStates = isWatched ? statesOfTools(sources) : Map.of();
    Map<String, Tool> tools = new HashMap<>();
    for (Map.Entry<String, Path> tool : sources.installed.entrySet()) {
      tools.put(tool.getKey(), Tool.at(tool.getValue()));
    }

    Tree tree = new SourceSnapshots(engine.store(), engine.content(), key, trusting).of(sources);
    return new GraphScope(text, tree, tools, host.get());
  }

  /** Those of some thunks that are beneath the targets of the last {@link #take}. */
  public List<String> beneath(Set<String> thunks) {
    return patterns.beneath().stream().filter(thunks::contains).toList();
  }

  /** Has each later {@link #take} note what {@link #awaitChange} needs. */
  public void watch() {
    isWatched = true;
  }

  private static Map<String, String> statesOfTools(SourceFiles sources) throws IOException {
    Map<String, String> states = new HashMap<>();
    for (Map.Entry<String, Path> tool : sources.installed.entrySet()) {
      states.put(tool.getKey(), SystemState.ofTree(tool.getValue()));
    }
    return states;
  }

  private SourceFiles scan() throws IOException {
    Path realOut = real(out.toAbsolutePath());
    // An out folder that holds the sources cannot be left out as a whole.
    List<Path> notSources =
        new ArrayList<>(
            folder.startsWith(realOut)
                ? new OutputManifest(realOut).ownedFiles()
                : List.of(realOut));
    if (store.isPresent()) {
      notSources.add(real(store.get().toAbsolutePath()));
    }
    return new SourceFiles(new SourceFolder(folder, notSources), patterns);
  }

  /** The path without links, which need not exist yet. */
  private static Path real(Path path) throws IOException {
    Path parent = path.getParent();
    return parent == null || Files.exists(path)
        ? path.toRealPath()
        : real(parent).resolve(path.getFileName()).normalize();
  }

  /** Takes the graph file and its includes, and finds their {@link #patterns}. */
  private GraphTexts readText(Engine engine) throws IOException {
    Blob top = snapshot(file, engine).orElseThrow(() -> new NoSuchFileException(file.toString()));
    DocumentName origin = new DocumentName(file.toString(), false);
    SideTable table = engine.store().table("graph wants");
    byte[] row = table.get(key);
    if (row != null) {
      ByteReader in = new ByteReader(row);
      Map<String, Blob> included = new HashMap<>();
      for (String path : SourcePatterns.readList(in)) {
        snapshot(folder.resolve(path), engine).ifPresent(blob -> included.put(path, blob));
      }
      GraphTexts text = new GraphTexts(top, origin, Map.copyOf(included), vars, folder.toString());
      if (in.readHash().equals(hashOf(text, engine))) {
        patterns = SourcePatterns.read(in);
        return text;
      }
    }
    GraphTexts text =
        new GraphTexts(top, origin, Map.of(), vars, folder.toString())
            .withIncluded(path -> snapshot(folder.resolve(path), engine), engine.content());
    patterns = SourcePatterns.of(text.graph(engine.content()), targets);
    ByteWriter next = new ByteWriter(1 << 12);
    SourcePatterns.writeList(List.copyOf(text.included().keySet()), next);
    next.writeHash(hashOf(text, engine));
    patterns.write(next);
    table.put(key, next.toBytes());
    return text;
  }

  private static Hash hashOf(GraphTexts text, Engine engine) {
    return Value.of(text).hash(engine.store().digest().newHasher());
  }

  private Optional<Blob> snapshot(Path text, Engine engine) {
    texts.putIfAbsent(text, signatureOf(text));
    try {
      if (CompilationDatabase.isOne(text)) {
        return Optional.of(engine.content().put(new CompilationDatabase(text).asGraph(folder)));
      }
      return Files.isRegularFile(text)
              && engine.store().snapshotEntry(text.toRealPath()) instanceof TreeEntry.File taken
          ? Optional.of(taken.blob())
          : Optional.empty();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Waits for a change by polling, which works on any file system, and sleeps ten times as long as
   * each poll took.
   */
  public void awaitChange() throws IOException, InterruptedException {
    while (true) {
      long start = System.nanoTime();
      try {
        if (hasChanged()) {
          return;
        }
      } catch (FileSystemException | GraphFileException midEdit) {
        // The next look will tell.
      }
      long spent = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
      Thread.sleep(Math.max(MIN_POLL_MILLISECONDS, 10 * spent));
    }
  }

  private boolean hasChanged() throws IOException {
    SourceFiles sources = scan();
    boolean changed =
        texts.entrySet().stream().anyMatch(text -> signatureOf(text.getKey()) != text.getValue())
            || sources.signature() != sourcesSignature
            || (isWatched && !statesOfTools(sources).equals(toolStates));
    return changed && sources.isSettled();
  }

  /** 0 if there is no such file. */
  private static long signatureOf(Path text) {
    try {
      FileStat stat = FileStat.find(text.toRealPath());
      return stat == null ? 0 : stat.signature();
    } catch (IOException absent) {
      return 0;
    }
  }
}
