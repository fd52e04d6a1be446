package dev.thunkgraph.commands.failure;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thunkgraph.commands.files.RelativePaths;
import dev.thunkgraph.commands.invocation.Invocation;
import dev.thunkgraph.commands.invocation.Workspace;
import dev.thunkgraph.commands.shell.CommandLines;
import dev.thunkgraph.commands.system.Programs;
import dev.thunkgraph.commands.system.SystemFolders;
import dev.thunkgraph.hashing.TreeEntry;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Suggests what to declare when a failed command's messages show that it missed a file, a tool or
 * the network.
 */
public final class FailureHints {
  private static final Pattern ABSENT =
      Pattern.compile("(?i)no such file|not found|(cannot|can't|could not|unable to) (open|find)");
  private static final Pattern NETWORK =
      Pattern.compile(
          "(?i)network is unreachable|not resolve|name resolution|connection refused|(failed to|couldn.t) connect|UnknownHost");
  private static final Pattern WINDOWS_SCRIPT = Pattern.compile("\\uFEFF#!|#![^\n]*\r\n");
  private static final Pattern BETWEEN_WORDS = Pattern.compile("[\\s:'\"`‘’“”(),<>\\[\\]\\x00]+");

  /** The sandbox has its own, and they cannot be tools. */
  private static final Pattern OWN = Pattern.compile("/+(tmp/*|(proc|dev|thunk)(/.*)?)?");

  private FailureHints() {}

  public static List<String> of(FailedRun run, Path sources) {
    boolean sandboxed = run.invocation.sandboxed();
    Set<String> hints = new LinkedHashSet<>();
    for (String line : run.excerpt) {
      if (ABSENT.matcher(line).find()) {
        for (String word : BETWEEN_WORDS.split(line, -1)) {
          about(word, run, sources, sandboxed).ifPresent(hints::add);
        }
      } else if (line.contains("No module named")) {
        hints.add(
            "Python sees only its inputs and the system's packages: add the module to"
                + " inputs, or its environment to tools");
      } else if (sandboxed && !run.invocation.network() && NETWORK.matcher(line).find()) {
        hints.add("a command has no network unless it says 'network: true'");
      } else if (sandboxed && line.contains("Read-only file system")) {
        hints.add("a command may write beside its outputs and in /tmp; tools are read-only");
      }
    }
    for (String program : CommandLines.programs(run.invocation.argv())) {
      aboutScript(program, run).ifPresent(hints::add);
    }
    return List.copyOf(hints);
  }

  private static Optional<String> about(
      String word, FailedRun run, Path sources, boolean sandboxed) {
    Invocation invocation = run.invocation;
    Optional<String> path =
        word.startsWith(sources + "/") && sandboxed
            ? RelativePaths.resolve("", word.substring(sources.toString().length() + 1))
            : pathOf(word, run);
    if (path.isEmpty()) {
      boolean hidden =
          sandboxed
              && word.startsWith("/")
              && (new File(word).isFile() || new File(word).isDirectory())
              && !OWN.matcher(word).matches()
              && !SystemFolders.contain(Path.of(word))
              && invocation.tools().stream().noneMatch(t -> RelativePaths.isWithin(word, t.path()));
      return hidden
          ? Optional.of(
              word
                  + " is hidden from the command: add tools: ["
                  + Programs.toolAround(Path.of(word))
                  + "]")
          : Optional.empty();
    }
    TreeEntry input = run.content.find(run.inputs, path.get()).orElse(null);
    if (input != null && !(input instanceof TreeEntry.Link)) {
      return Optional.empty();
    }
    if (new File(sources.toFile(), path.get()).exists()) {
      if (invocation.outputs().stream()
          .anyMatch(output -> RelativePaths.isWithin(path.get(), output))) {
        return Optional.of(
            "an output is hidden unless it is named: add " + path.get() + " to its inputs");
      }
      String why =
          input == null
              ? "the command sees only what it declares"
              : "a link in a folder does not bring what it leads to";
      return Optional.of(why + ": add " + path.get() + " to its inputs");
    }
    return CommandLines.programs(invocation.argv()).contains(word)
        ? Programs.toolFor(word)
            .map(tool -> word + " is not one of the system's programs: add tools: [" + tool + "]")
        : Optional.empty();
  }

  /** Why an input that the command line starts as a program could not start. */
  private static Optional<String> aboutScript(String program, FailedRun run) {
    Optional<TreeEntry> input =
        pathOf(program, run).flatMap(path -> run.content.find(run.inputs, path));
    if (!program.contains("/") || !(input.orElse(null) instanceof TreeEntry.File script)) {
      return Optional.empty();
    }
    if (!script.executable()
        && run.excerpt.stream().anyMatch(l -> l.contains(program + ": Permission denied"))) {
      return Optional.of(program + " is not executable: run chmod +x on it");
    }
    try (InputStream in = run.content.open(script.blob())) {
      return WINDOWS_SCRIPT.matcher(new String(in.readNBytes(256), UTF_8)).lookingAt()
          ? Optional.of(program + " was saved with CRLF or a BOM: save it with LF and none")
          : Optional.empty();
    } catch (IOException noHint) {
      return Optional.empty();
    }
  }

  /** A path that the command printed, from the root of its view; empty if it leads elsewhere. */
  private static Optional<String> pathOf(String word, FailedRun run) {
    return word.startsWith("/")
        ? Workspace.withinView(word).flatMap(path -> RelativePaths.resolve("", path))
        : RelativePaths.resolve(run.invocation.cwd(), word);
  }
}
