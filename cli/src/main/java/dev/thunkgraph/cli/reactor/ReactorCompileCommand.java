package dev.thunkgraph.cli.reactor;

import dev.thunkgraph.cli.shared.ExitCode;
import dev.thunkgraph.cli.shared.JsonOutput;
import dev.thunkgraph.cli.shared.UsageException;
import dev.thunkgraph.reactors.ProgramException;
import dev.thunkgraph.reactors.json.ProgramFile;
import dev.thunkgraph.reactors.lf.LfProgram;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * {@code thunk reactor compile}: compiles a Lingua Franca file, and can write it as JSON or as an
 * object.
 */
@Command(
    name = "compile",
    description = "Compile and check a .lf file, and say how many bodies that took.",
    footerHeading = "Examples:%n",
    footer = {
      "  thunk reactor compile Hello.lf --emit json    the program in the JSON form",
      "  thunk reactor compile Filters.lf -o lib.jar   an object, to import without the source"
    })
final class ReactorCompileCommand extends ReactorFileCommand {
  enum Form {
    JSON
  }

  @Option(
      names = "--emit",
      paramLabel = "json",
      description = "Print the program in the JSON form.")
  private @Nullable Form emit;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "JAR",
      description = "Write an object: bytecode, lowered classes and causality interfaces.")
  private @Nullable Path output;

  @Override
  public int run() throws IOException {
    if (!isCompiled()) {
      throw new UsageException(file + " is no .lf file, so there is nothing to compile");
    }
    if (output != null && !output.toString().endsWith(".jar")) {
      throw new UsageException("the name of an object must end in .jar, unlike " + output);
    }
    if (output != null
        && (Files.isDirectory(output) || !Files.isDirectory(output.resolveSibling(".")))) {
      throw new UsageException("-o needs a file in a folder that exists, unlike " + output);
    }
    LfProgram compiled = compile("compile");
    ProgramFile loaded = compiled.loadInterfaces();
    Map<String, Object> arguments = argumentsFor(loaded);
    if (emit != null) {
      out.print(compiled.json());
    }
    try {
      check(compiled, loaded, arguments);
      if (output != null) {
        write(compiled.toObject(), output);
      }
    } catch (ProgramException e) {
      err.println("thunk: " + e.getMessage());
      return ExitCode.FAILED;
    }
    report(compiled.counts(), emit == null ? out : err);
    return ExitCode.DONE;
  }

  /** A reader sees the old file or the new one, and never a part. */
  private static void write(byte[] object, Path jar) throws IOException {
    Path draft = jar.resolveSibling("." + jar.getFileName() + "." + ProcessHandle.current().pid());
    try {
      Files.move(Files.write(draft, object), jar, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  private void report(LfProgram.Counts counts, PrintStream to) throws IOException {
    if (json) {
      JsonOutput.print(
          JsonOutput.object(
              "classes", counts.classes(),
              "bodies", counts.bodies(),
              "distinct", counts.distinct(),
              "compiled", counts.compiled(),
              "object", output),
          to);
      return;
    }
    to.println(
        counts.classes()
            + (counts.classes() == 1 ? " class, " : " classes, ")
            + counts.bodies()
            + (counts.bodies() == 1 ? " body: " : " bodies: ")
            + counts.distinct()
            + " distinct, "
            + counts.compiled()
            + " compiled now"
            + (output == null ? "" : "; wrote " + output));
  }
}
