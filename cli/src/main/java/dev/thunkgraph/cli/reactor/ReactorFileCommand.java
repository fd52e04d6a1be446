package dev.thunkgraph.cli.reactor;

import dev.thunkgraph.cli.shared.Subcommand;
import dev.thunkgraph.cli.shared.UsageException;
import dev.thunkgraph.reactors.Program;
import dev.thunkgraph.reactors.json.ProgramFile;
import dev.thunkgraph.reactors.lf.LfProgram;
import dev.thunkgraph.strategies.Engine;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * The base of the {@code thunk reactor} subcommands. It has the options that name a program, and
 * reads or compiles it.
 */
abstract class ReactorFileCommand extends Subcommand {
  @Parameters(paramLabel = "FILE", description = "A .lf or .json program, or a .jar object.")
  Path file = Path.of("");

  @Option(
      names = "--class-path",
      paramLabel = "PATH",
      description = "Folders and jars with the Java classes that it uses.")
  private String classPath = "";

  @Option(
      names = "--set",
      paramLabel = "NAME=VALUE",
      description = "Give a parameter of the main reactor a value.")
  final Map<String, String> settings = new TreeMap<>();

  private boolean hasPrintedNotes;

  /** Whether the file is Lingua Franca or an object, and so not JSON. */
  final boolean isCompiled() throws IOException {
    if (Files.readAttributes(file, BasicFileAttributes.class).isDirectory()) {
      throw new UsageException(file + " is a folder: give the file of a reactor program");
    }
    return LfProgram.accepts(file);
  }

  final ProgramFile readJson() throws IOException {
    return ProgramFile.read(file, classPath());
  }

  final Engine.Builder engineFor(String verb) {
    return Engine.builder()
        .store(store())
        .title("reactor " + verb + " " + file)
        .onWait(message -> err.println("thunk: " + message));
  }

  final LfProgram compile(Engine engine) throws IOException {
    LfProgram compiled = LfProgram.compile(engine, file, classPath());
    if (!hasPrintedNotes) {
      compiled.notes().forEach(note -> err.println("thunk: " + note));
    }
    hasPrintedNotes = true;
    return compiled;
  }

  /** For a subcommand that needs an engine for nothing else. */
  final LfProgram compile(String verb) throws IOException {
    try (Engine engine = engineFor(verb).build()) {
      return compile(engine);
    }
  }

  final Map<String, Object> argumentsFor(ProgramFile loaded) {
    return settings.isEmpty() ? Map.of() : loaded.arguments(settings);
  }

  /** Checks the main reactor or, in a .lf file that has none, all that can be imported. */
  static Program check(
      @Nullable LfProgram compiled, ProgramFile loaded, Map<String, Object> arguments) {
    return compiled == null || loaded.hasMain()
        ? loaded.program(arguments)
        : compiled.checkExports(loaded);
  }

  final List<Path> classPath() {
    return parseClassPath(classPath);
  }

  static List<Path> parseClassPath(String classPath) {
    List<Path> entries = new ArrayList<>();
    for (String entry : classPath.split(File.pathSeparator, -1)) {
      if (!entry.isEmpty()) {
        entries.add(Path.of(entry));
      }
    }
    return entries;
  }
}
