package dev.thunkgraph.cli;

import dev.thunkgraph.cli.shared.ExitCode;
import dev.thunkgraph.cli.shared.JsonOutput;
import dev.thunkgraph.cli.shared.Subcommand;
import java.io.IOException;
import java.util.Map;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** {@code thunk completion}: prints the completion script for bash and zsh. */
@Command(
    name = "completion",
    description = "Print a script that completes thunk's commands and options in bash and zsh.",
    footerHeading = "Example:%n",
    footer = "  source <(thunk completion)")
final class CompletionCommand extends Subcommand {
  @Override
  public int run() throws IOException {
    CommandLine root = new CommandLine(CommandLine.Model.CommandSpec.create().name("thunk"));
    for (String name : Subcommands.NAMES) {
      root.addSubcommand(name, Subcommands.load(name));
    }
    String script = AutoComplete.bash("thunk", root);
    if (json) {
      JsonOutput.print(Map.of("script", script), out);
    } else {
      out.print(script);
    }
    return ExitCode.DONE;
  }
}
