package dev.thunkgraph.cli;

import java.util.List;
import picocli.CommandLine;

/**
 * The one list of subcommands. They are named as text, so that starting one neither loads nor
 * inspects the classes of the others.
 */
final class Subcommands {
  /** In the order of the help. {@code import-compdb} is the class {@code ImportCompdbCommand}. */
  static final List<String> NAMES =
      List.of(
          "run",
          "log",
          "show",
          "why",
          "diff",
          "graph",
          "trace",
          "stats",
          "put",
          "cat",
          "get",
          "pin",
          "unpin",
          "forget",
          "gc",
          "verify",
          "export",
          "import",
          "ir",
          "cluster",
          "worker",
          "import-compdb",
          "reactor",
          "classpath",
          "completion");

  private Subcommands() {}

  /** The picocli command of one of {@link #NAMES}. */
  static CommandLine load(String name) {
    StringBuilder className = new StringBuilder("dev.thunkgraph.cli.");
    for (String word : name.split("-", -1)) {
      className.append(Character.toUpperCase(word.charAt(0))).append(word, 1, word.length());
    }
    try {
      Class<?> type = Class.forName(className.append("Command").toString());
      return new CommandLine(type.getDeclaredConstructor().newInstance());
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("the subcommand " + name + " has no class " + className, e);
    }
  }
}
