package dev.thunkgraph.commands.graphfile.model;

import dev.thunkgraph.commands.files.RelativePaths;
import dev.thunkgraph.commands.graphfile.syntax.DocumentNode.Text;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One entry under {@code thunks:} in a graph file, with the defaults filled in. Variables are
 * expanded only in the names of other thunks. An entry with no {@code run} is a group ({@code
 * needs}) or a race ({@code any}).
 *
 * @param needs those that are the same for every item
 * @param itemNeeds the others, as they are written
 */
public record ThunkDefinition(
    String name,
    int line,
    @Nullable Line run,
    boolean hasScan,
    List<Text> inputs,
    List<Text> outputs,
    @Nullable Text stdout,
    @Nullable Text expands,
    @Nullable Text cwd,
    Map<String, Text> env,
    List<Text> tools,
    CommandOptions options,
    @Nullable Sweep sweep,
    List<ThunkReference> needs,
    List<Text> itemNeeds,
    List<ThunkReference> any) {
  /** A command line: one script for the shell, or the words of argv. */
  public record Line(List<Text> words, boolean isScript) {}

  /** Where its items come from; null if it has none. */
  public Sweep.@Nullable Source source() {
    return sweep == null ? null : sweep.source();
  }

  /** The variables of each item, where a file that is not known yet stands as {@code unknown}. */
  public List<Variables> forEachItem(
      Variables variables, Function<SweepItem, List<Variables>> unknown) {
    if (sweep == null) {
      return List.of(variables);
    }
    return sweep.source() instanceof Sweep.Listed listed
        ? sweep.items(listed.items()).stream().map(variables::forItem).toList()
        : sweep.matrix().stream().flatMap(keys -> unknown.apply(keys).stream()).toList();
  }

  /** The path in a command's view of a tool that is written so; null if it has none. */
  public static @Nullable String placeInView(String tool) {
    return tool.startsWith("~/") || tool.isEmpty() || tool.indexOf('\0') >= 0
        ? null
        : RelativePaths.resolve("", tool).orElse(null);
  }
}
