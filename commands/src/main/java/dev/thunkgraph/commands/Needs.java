package dev.thunkgraph.commands;

import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Value;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** What a command's key says of the machine that runs it. */
public record Needs(Isolation isolation, Hash system, List<Tool> tools) {

  /** The needs of a call, if it is that of a command. */
  public static Optional<Needs> of(Operator operator, List<Value> arguments) {
    return Command.isRun(operator) && arguments.get(0).get() instanceof Invocation call
        ? Optional.of(new Needs(call.isolation(), call.system(), call.tools()))
        : Optional.empty();
  }

  public static boolean isCommand(Operator operator) {
    return Command.isRun(operator);
  }

  /** Why this machine will not do, if it will not. */
  public Optional<String> unmet() throws IOException, InterruptedException {
    if (!SystemStamp.OF_THIS_MACHINE.isCurrent(system)) {
      return Optional.of("its system's programs differ");
    }
    if (isolation != Isolation.FOLDER && isolation != Sandbox.available()) {
      return Optional.of("its sandbox differs");
    }
    for (Tool tool : tools) {
      if (!tool.isCurrent()) {
        return Optional.of("its tool " + tool.path() + " is absent or differs");
      }
    }
    return Optional.empty();
  }
}
