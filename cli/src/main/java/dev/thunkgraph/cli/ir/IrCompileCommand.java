package dev.thunkgraph.cli.ir;

import dev.thunkgraph.ir.Deduplication;
import dev.thunkgraph.ir.Llvm;
import dev.thunkgraph.strategies.Engine;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code thunk ir compile}: deduplicates LLVM modules, and compiles them to objects. */
@Command(
    name = "compile",
    description = "Optimise, deduplicate and compile the modules that have changed.")
final class IrCompileCommand extends IrSubcommand {
  @Parameters(
      arity = "1..*",
      paramLabel = "FILE",
      description = "LLVM text or bitcode, or a folder of it.")
  private List<Path> files = new ArrayList<>();

  @Option(
      names = {"-o", "--output"},
      paramLabel = "DIR",
      description = "Write the objects there (default: thunk-out).")
  private Path folder = Path.of("thunk-out");

  @Option(names = "-O", paramLabel = "N", description = "Optimise at level 0 to 3 (default: 2).")
  private int level = 2;

  @Override
  String title() {
    return title("compile", files);
  }

  @Override
  void run(Engine engine, Llvm tools) throws IOException {
    Deduplication program = Deduplication.of(engine, files, tools);
    Deduplication.Written written = program.compile(folder, level);
    if (level > 0) {
      warnUnoptimisable(program.unoptimisable());
    }
    report(written, "object", folder);
  }
}
