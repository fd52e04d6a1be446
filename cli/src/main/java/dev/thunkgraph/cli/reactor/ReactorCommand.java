package dev.thunkgraph.cli.reactor;

import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code thunk reactor}: only groups its subcommands. */
@Command(
    name = "reactor",
    description = "Run, check and compile reactor programs.",
    subcommands = {ReactorRunCommand.class, ReactorCheckCommand.class, ReactorCompileCommand.class})
public final class ReactorCommand {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;
}
