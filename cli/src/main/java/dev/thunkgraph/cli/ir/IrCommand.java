package dev.thunkgraph.cli.ir;

import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code thunk ir}: only groups its subcommands. */
@Command(
    name = "ir",
    description = "Link smaller programs; deduplicate, compile, restore or lower compiled code.",
    subcommands = {
      IrLinkCommand.class,
      IrSizeCommand.class,
      IrDedupCommand.class,
      IrCompileCommand.class,
      IrRestoreCommand.class,
      IrLowerGcCommand.class
    })
public final class IrCommand {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;
}
