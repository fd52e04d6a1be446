package dev.thunkgraph.cli.reactor;

import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code thunk reactor}: only groups its subcommands. */
@Command(
    name = "reactor",
    description = "Run, check and compile reactor programs, and look back at their runs.",
    subcommands = {
      ReactorRunCommand.class,
      ReactorCheckCommand.class,
      ReactorCompileCommand.class,
      ReactorHistoryCommand.class,
      ReactorAtCommand.class,
      ReactorWhyCommand.class
    })
public final class ReactorCommand {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;
}
