package dev.thunkgraph.commands.graphfile.model;

import dev.thunkgraph.commands.files.RelativePaths;
import dev.thunkgraph.commands.graphfile.syntax.DocumentNode.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One entry under {@code thunks:} in a graph file, with the defaults filled in. Variables are
 * expanded only in the names of other thunks and of tools. An entry with no {@code run} is a group
 * ({@code needs}) or a race ({@code any}).
 */
public record ThunkDefinition(
    String name,
    int line,
    @Nullable Line run,
    boolean hasScan,
    boolean hermetic,
    boolean times,
    List<Text> inputs,
    List<Text> outputs,
    @Nullable Text stdout,
    @Nullable Text expands,
    @Nullable Text cwd,
    Map<String, Text> env,
    List<Text> tools,
    @Nullable Duration timeout,
    @Nullable Foreach foreach,
    List<Text> needs,
    List<Text> any) {

  /** A command line: one script for the shell, or the words of argv. */
  public record Line(List<Text> words, boolean isScript) {}

  /** Where the items of {@code foreach} come from. */
  sealed interface Foreach {}

  public record Listed(List<String> items) implements Foreach {}

  public record Matching(Text glob) implements Foreach {}

  public record OutputsOf(Text thunk) implements Foreach {}

  /** Every thunk that this one names. */
  public List<Text> dependencies() {
    if (!(foreach instanceof OutputsOf source)) {
      return any.isEmpty() ? needs : any;
    }
    List<Text> all = new ArrayList<>(needs);
    all.add(source.thunk());
    return all;
  }

  /** The path in a command's view of a tool that is written so; null if it has none. */
  public static @Nullable String placeInView(String tool) {
    return tool.startsWith("~/") || tool.isEmpty() || tool.indexOf('\0') >= 0
        ? null
        : RelativePaths.resolve("", tool).orElse(null);
  }
}
