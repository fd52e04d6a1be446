package dev.thunkgraph.reactors.lf;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thunkgraph.graph.Content;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.reactors.Program;
import dev.thunkgraph.reactors.json.ProgramFile;
import dev.thunkgraph.reactors.lf.object.ClassVersions;
import dev.thunkgraph.reactors.lf.object.ExportInterfaces;
import dev.thunkgraph.reactors.lf.object.ObjectFile;
import dev.thunkgraph.reactors.lf.object.ObjectLoader;
import dev.thunkgraph.strategies.Engine;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A {@code .lf} file that has been compiled, or an object that was written from one. Every mistake
 * in it is a {@link dev.thunkgraph.reactors.ProgramException} that starts with its file, line and
 * column.
 *
 * <pre>{@code
 * ProgramFile hello = LfProgram.compile(engine, Path.of("Hello.lf"), List.of()).load();
 * hello.configure(hello.program(Map.of()).on(engine)).run();
 * }</pre>
 */
public final class LfProgram {
  /**
   * What went into a program. A value in Java counts as a body.
   *
   * @param classes with each specialisation counted
   * @param bodies those of all its classes, but for what comes from objects
   * @param distinct those that are left when equal ones count once
   * @param compiled how many the store did not have
   */
  public record Counts(int classes, int bodies, int distinct, long compiled) {}

  private final String name;
  private final ObjectFile object;
  private final byte @Nullable [] preparsed;
  private final ObjectLoader loader;
  private final Counts counts;

  /** Null unless it was compiled from a source. */
  private @Nullable Blob stored;

  private final List<String> notes;

  private LfProgram(
      Path file,
      ObjectFile object,
      byte @Nullable [] preparsed,
      List<Path> classPath,
      Counts counts,
      List<String> notes)
      throws IOException {
    this.notes = notes;
    this.name = file.toString();
    this.object = object;
    this.preparsed = preparsed;
    this.counts = counts;
    URL[] urls = new URL[classPath.size()];
    for (int i = 0; i < urls.length; i++) {
      urls[i] = classPath.get(i).toRealPath().toUri().toURL();
    }
    ClassLoader own = LfProgram.class.getClassLoader();
    this.loader = new ObjectLoader(object, urls.length == 0 ? own : new URLClassLoader(urls, own));
  }

  /** Whether a file is named as a source or an object is. */
  public static boolean accepts(Path file) {
    return SourceFileReader.isSourceOrObject(file.toString());
  }

  /**
   * Compiles a source and all that it imports, in thunks, or reads an object.
   *
   * @param classPath the jars and folders that its Java uses
   */
  public static LfProgram compile(Engine engine, Path file, List<Path> classPath)
      throws IOException {
    if (ObjectFile.isNamed(file.toString())) {
      ObjectFile object = ObjectFile.read(file.toString(), SourceFileReader.bytesOf(file));
      object.addInitialiserHooks();
      if (!classPath.isEmpty()) {
        ClassVersions.addClassPath(object, SourceFileReader.classPath(engine, classPath));
      }
      return new LfProgram(file, object, null, classPath, new Counts(0, 0, 0, 0), List.of());
    }
    CompileThunks build = new CompileThunks();
    CompileThunks.Request request =
        new CompileThunks.Request(
            file.toString(),
            SourceFileReader.read(engine, build, file),
            SourceFileReader.classPath(engine, classPath));
    long before = engine.stats().executed();
    CompileThunks.Result result = CompileThunks.force(engine, build.program(request));
    Counts counts =
        new Counts(
            result.classes(),
            result.bodies(),
            result.distinctBodies(),
            engine.stats().executed() - before);
    ObjectFile object = ObjectFile.unpack(engine.content().read(result.object()));
    LfProgram program =
        new LfProgram(
            file,
            object,
            object.entries.remove(ObjectFile.PREPARSED),
            classPath,
            counts,
            result.notes());
    program.stored = result.object();
    return program;
  }

  /** Keeps the compiled program in a store, for {@link #of}. */
  public Blob store(Content content) {
    return stored != null ? stored : content.put(object.pack());
  }

  /**
   * The program that {@link #store} has kept, from the bytes of its blob. {@code file} names it in
   * messages.
   */
  public static LfProgram of(Path file, byte[] stored, List<Path> classPath) throws IOException {
    ObjectFile object = ObjectFile.unpack(stored);
    return new LfProgram(
        file,
        object,
        object.entries.remove(ObjectFile.PREPARSED),
        classPath,
        new Counts(0, 0, 0, 0),
        List.of());
  }

  /** All 0 for an object. {@code compiled} takes in any other work of the engine at the time. */
  public Counts counts() {
    return counts;
  }

  /** A line, which starts with its place, for each target property and host that is ignored. */
  public List<String> notes() {
    return notes;
  }

  /** The program in the JSON form. */
  public String json() {
    return new String(object.get(ObjectFile.PROGRAM), UTF_8);
  }

  /** The classes, to run. */
  public ProgramFile load() {
    loader.loadAhead();
    byte[] json = object.get(ObjectFile.PROGRAM);
    return preparsed == null
        ? ProgramFile.parse(name, json, loader)
        : ProgramFile.parse(name, json, preparsed, loader);
  }

  /** As {@link #load}, with the check of {@link ProgramFile#readToReplay}. */
  public ProgramFile loadToReplay() throws IOException {
    return ProgramFile.parseToReplay(name, object.get(ObjectFile.PROGRAM), loader);
  }

  /**
   * As {@link #load}, but from a jar that it writes in a folder. A federation needs that, since it
   * sends its workers the class path.
   */
  public ProgramFile loadThrough(Path folder) throws IOException {
    URL jar =
        Files.write(Files.createTempFile(folder, "object", ".jar"), object.toBytes())
            .toUri()
            .toURL();
    return ProgramFile.parse(
        name,
        object.get(ObjectFile.PROGRAM),
        new URLClassLoader(new URL[] {jar}, loader.getParent()));
  }

  /** The classes, to check: of those from imported objects there are only the interfaces. */
  public ProgramFile loadInterfaces() {
    byte[] checked = object.entries.get(ObjectFile.CHECKED);
    return checked == null ? load() : ProgramFile.parse(name, checked, loader);
  }

  /**
   * Checks the classes that other files can import, as the children of a reactor that is named
   * after the file.
   *
   * @param loaded what {@link #load} or {@link #loadInterfaces} gave
   */
  public Program checkExports(ProgramFile loaded) {
    return ExportInterfaces.check(object, loaded, name);
  }

  /** The object: a jar that runs, or is imported, without the source. It checks the exports. */
  public byte[] toObject() {
    ObjectFile whole = new ObjectFile();
    whole.entries.putAll(object.entries);
    ProgramFile loaded = load();
    Program exports = checkExports(loaded);
    whole.entries.put(ObjectFile.INTERFACES, ExportInterfaces.of(object, loaded, exports));
    whole.entries.put(ObjectFile.ORDERS, ExportInterfaces.portOrders(object, loaded, exports));
    return whole.toBytes();
  }
}
