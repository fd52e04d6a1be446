package dev.thunkgraph.commands.invocation;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The part of a command's cache key that is known before it runs: its arguments, environment,
 * outputs and tools. Paths are normalized, and relative to the view (the folder of its inputs).
 *
 * @param isScript whether the last word of {@code argv} is a script that stops at its first failure
 * @param hermetic whether the user vouches that it reads only its inputs, its tools and the system
 * @param times whether the user says that it decides by times
 * @param network whether it has this machine's network
 * @param secrets the names of the variables that it gets from the user's environment
 * @param cache whether its result may be stored
 */
public record Invocation(
    List<String> argv,
    boolean isScript,
    Map<String, String> env,
    String cwd,
    List<String> outputs,
    Optional<String> stdout,
    List<ToolPaths> tools,
    boolean sandboxed,
    boolean hermetic,
    boolean times,
    boolean network,
    List<String> secrets,
    boolean cache) {
  /** The name of the operator that runs all commands. */
  public static final String OPERATOR = "command";

  /** A tool without its list of programs: the trace records which of those the command used. */
  public record ToolPaths(String path, List<String> installed, Map<String, String> env) {}

  /** Its words and variables, in which to look for what it may need. */
  public String text() {
    return String.join(" ", argv).concat(" ").concat(String.join(" ", env.values()));
  }
}
