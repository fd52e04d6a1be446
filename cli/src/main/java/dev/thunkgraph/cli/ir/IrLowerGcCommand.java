package dev.thunkgraph.cli.ir;

import dev.thunkgraph.cli.shared.UsageException;
import dev.thunkgraph.ir.GcLowering;
import dev.thunkgraph.ir.Llvm;
import dev.thunkgraph.strategies.Engine;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code thunk ir lower-gc}: lowers an LLVM module's managed pointers for a moving collector. */
@Command(name = "lower-gc", description = "Make managed pointers visible to a moving collector.")
final class IrLowerGcCommand extends IrSubcommand {
  @Parameters(
      paramLabel = "FILE",
      description = "A module whose managed pointers are ptr addrspace(1).")
  private Path file = Path.of("");

  @Option(
      names = {"-o", "--output"},
      required = true,
      paramLabel = "OUT",
      description = "Write the lowered module there.")
  private Path output = Path.of("");

  @Option(names = "--to", paramLabel = "MODEL", description = "gc-root (default) or statepoint.")
  private String model = "gc-root";

  @Override
  String title() {
    return title("lower-gc", List.of(file));
  }

  @Override
  void run(Engine engine, Llvm tools) throws IOException {
    GcLowering lowering =
        switch (model) {
          case "gc-root" -> GcLowering.GC_ROOT;
          case "statepoint" -> GcLowering.STATEPOINT;
          default -> throw new UsageException("--to is gc-root or statepoint, not '" + model + "'");
        };
    lowering.lower(engine, file, output, tools);
    result.put("file", output);
  }
}
