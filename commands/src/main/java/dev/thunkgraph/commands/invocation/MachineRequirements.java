package dev.thunkgraph.commands.invocation;

import dev.thunkgraph.commands.sandbox.Sandbox;
import dev.thunkgraph.commands.shell.CommandLines;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.memo.Observed;
import dev.thunkgraph.hashing.Value;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * What a command is known to require of a machine before it runs. A cluster's worker checks these
 * before it accepts the command.
 *
 * @param tools the paths of those that are installed
 * @param programs those that its command line names
 */
public record MachineRequirements(boolean sandboxed, List<String> tools, List<String> programs) {
  /** The needs of a call, if it is that of a command. */
  public static Optional<MachineRequirements> of(Operator operator, List<Value> arguments) {
    if (!isCommand(operator) || !(arguments.get(0).get() instanceof Invocation call)) {
      return Optional.empty();
    }
    List<String> tools = call.tools().stream().flatMap(tool -> tool.installed().stream()).toList();
    return Optional.of(
        new MachineRequirements(call.sandboxed(), tools, CommandLines.programs(call.argv())));
  }

  public static boolean isCommand(Operator operator) {
    return operator.body() instanceof Observed && operator.name().equals(Invocation.OPERATOR);
  }

  /** Why this machine will not do, if it will not. */
  public Optional<String> unmet() throws IOException, InterruptedException {
    if (sandboxed && !Sandbox.ability().problem().isEmpty()) {
      return Optional.of("it has no sandbox");
    }
    return tools.stream()
        .filter(tool -> !Files.exists(Path.of(tool)))
        .findFirst()
        .map(tool -> "its tool " + tool + " is absent");
  }
}
