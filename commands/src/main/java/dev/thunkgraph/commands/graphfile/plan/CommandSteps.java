package dev.thunkgraph.commands.graphfile.plan;

import com.google.common.collect.Sets;
import dev.thunkgraph.commands.Command;
import dev.thunkgraph.commands.CommandResult;
import dev.thunkgraph.commands.Tool;
import dev.thunkgraph.commands.files.RelativePaths;
import dev.thunkgraph.commands.files.TreeBuilder;
import dev.thunkgraph.commands.graphfile.GraphFileException;
import dev.thunkgraph.commands.graphfile.Outcome;
import dev.thunkgraph.commands.graphfile.model.GraphFile;
import dev.thunkgraph.commands.graphfile.model.InputPattern;
import dev.thunkgraph.commands.graphfile.model.ScriptTemplate;
import dev.thunkgraph.commands.graphfile.model.SweepItem;
import dev.thunkgraph.commands.graphfile.model.ThunkDefinition;
import dev.thunkgraph.commands.graphfile.model.ThunkDefinition.Line;
import dev.thunkgraph.commands.graphfile.model.Variables;
import dev.thunkgraph.commands.graphfile.syntax.DocumentName;
import dev.thunkgraph.commands.graphfile.syntax.DocumentNode.Text;
import dev.thunkgraph.commands.shell.CommandLines;
import dev.thunkgraph.graph.Content;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Builds the {@link Step} of a definition that has {@code run}, or one step for each item of its
 * sweep.
 */
final class CommandSteps {
  private final ThunkDefinition thunk;
  private final GraphScope scope;
  private final DocumentName origin;
  private final Variables variables;
  private final InputSelector sources;
  private final OutputConflicts overlaps;
  private final Content content;
  private final List<Tool> tools = new ArrayList<>();
  private final Map<String, Tool> installed = new HashMap<>();

  /** The tools that lie in the view, and links to the installed ones that have relative paths. */
  private final Map<String, TreeEntry> toolFiles = new HashMap<>();

  private List<Text> toolsInUse = List.of();

  CommandSteps(
      ThunkDefinition thunk,
      GraphScope scope,
      GraphFile graph,
      InputSelector sources,
      OutputConflicts overlaps,
      Content content) {
    this.thunk = thunk;
    this.scope = scope;
    this.origin = graph.origin();
    this.variables = graph.variables();
    this.sources = sources;
    this.overlaps = overlaps;
    this.content = content;
  }

  /** Most sweeps have the same tools for every item. */
  private void useTools(Variables variables) {
    List<Text> written = variables.preferringVars().expand(thunk.tools());
    if (!written.equals(toolsInUse)) {
      toolsInUse = written;
      tools.clear();
      installed.clear();
      toolFiles.clear();
      written.forEach(this::addTool);
    }
  }

  private void addTool(Text written) {
    String path = ThunkDefinition.placeInView(written.text());
    Tool tool = scope.installed().get(written.text());
    TreeEntry entry = path == null ? null : sources.find(path);
    if (tool != null) {
      installed.put(written.text(), tool);
      if (path != null && entry == null) {
        toolFiles.put(path, new TreeEntry.Link(tool.path()));
      }
    } else if (path != null && entry != null) {
      tool = Tool.among(path, entry, content);
      toolFiles.put(path, entry);
    } else {
      String problem =
          origin.generated()
              ? "is not among the tools of the command that wrote this graph"
              : written.text().contains("/")
                  ? "does not exist"
                  : "does not exist: a tool is a path, such as `command -v` prints";
      throw origin.error(written.line(), "the tool '" + written.text() + "' " + problem);
    }
    tools.add(tool);
  }

  /**
   * The step of a definition that is no sweep.
   *
   * @param before the steps of its needs
   * @param forcedBy the {@link ForcedCommands#token}, or nothing
   */
  Step step(List<Step> before, String forcedBy) {
    return step(thunk.name(), variables, new TreeBuilder(content), "", before, forcedBy);
  }

  /** The step of an item. If it is a file of {@code from}, that is an input. */
  Step step(SweepItem item, @Nullable InputSelector from, List<Step> before, String forcedBy) {
    TreeBuilder files = new TreeBuilder(content);
    String path = from == null ? "" : item.terms().get(0);
    if (from != null) {
      from.add(path, files);
    }
    return step(
        thunk.name() + "[" + item.label() + "]",
        variables.forItem(item),
        files,
        path,
        before,
        forcedBy);
  }

  /** Finds the mistakes that would show only once the items are known. */
  void check(SweepItem example) {
    Variables any = variables.forItem(example);
    try {
      useTools(any);
      command(Objects.requireNonNull(thunk.run()), any, "").on(scope.host());
      any.expand(thunk.outputs());
      path(thunk.stdout(), any);
    } catch (IllegalArgumentException e) {
      throw mistake(thunk.name(), e);
    }
  }

  private GraphFileException mistake(String label, IllegalArgumentException cause) {
    return origin.error(thunk.line(), "'" + label + "': " + cause.getMessage());
  }

  /** {@code item} is the path of a file that is among {@code files}, or empty. */
  private Step step(
      String label,
      Variables variables,
      TreeBuilder files,
      String item,
      List<Step> before,
      String forcedBy) {
    try {
      useTools(variables);
      List<Text> inputs =
          sources.add(InputPattern.of(thunk.inputs(), variables), thunk.hasScan(), files);
      List<String> outputs = outputs(variables);
      for (String output : outputs) {
        // An old copy that a folder or a glob brings along could pass for the command's work.
        if (!output.isEmpty() && sources.exists(output) && !isNamed(output, inputs, item)) {
          files.remove(output);
        }
      }
      toolFiles.forEach(files::put);
      List<Thunk<Tree>> trees = new ArrayList<>(before.stream().map(Step::files).toList());
      if (!files.isEmpty() || before.isEmpty()) {
        trees.add(Thunk.value(files.toTree()));
      }
      return stepOver(Command.merge(trees), outputs, label, variables, before, forcedBy);
    } catch (IllegalArgumentException e) {
      throw mistake(label, e);
    }
  }

  /** Whether an input is the output, or names something in it. */
  private boolean isNamed(String output, List<Text> inputs, String item) {
    return RelativePaths.isWithin(item, output)
        || inputs.stream()
            .anyMatch(input -> RelativePaths.isWithin(InputSelector.path(input, origin), output));
  }

  private List<String> outputs(Variables variables) {
    List<String> outputs = new ArrayList<>();
    for (Text output : variables.expand(thunk.outputs())) {
      outputs.add(InputSelector.path(output, origin));
    }
    Optional.ofNullable(path(thunk.expands(), variables)).ifPresent(outputs::add);
    Optional.ofNullable(path(thunk.stdout(), variables)).ifPresent(outputs::add);
    return outputs;
  }

  private Step stepOver(
      Thunk<Tree> inputs,
      List<String> outputs,
      String label,
      Variables variables,
      List<Step> before,
      String forcedBy) {
    String cwd = Objects.requireNonNullElse(path(thunk.cwd(), variables), "");
    Command command = command(Objects.requireNonNull(thunk.run()), variables, cwd);
    String next = path(thunk.expands(), variables);
    Optional.ofNullable(path(thunk.stdout(), variables)).ifPresent(command::stdout);
    outputs.forEach(command::output);
    Thunk<CommandResult> result = command.inputs(inputs).on(scope.host());
    if (!forcedBy.isEmpty()) {
      result = ForcedCommands.force(result, forcedBy);
    }
    if (next == null) {
      overlaps.declare(thunk, label, outputs);
      return Step.of(label, result, outputs, before);
    }
    Step writer = Step.of(label + " (plan)", result, outputs, before);
    Thunk<Outcome> rest =
        GeneratedGraph.of(inputs, writer.files(), next, installed, scope, forcedBy);
    return Step.of(label, rest, List.of(), List.of(writer));
  }

  private Command command(Line line, Variables variables, String cwd) {
    List<String> words =
        line.isScript()
            ? List.of(
                ScriptTemplate.expand(line.words().get(0), variables, shellVariables(variables)))
            : argv(line, variables);
    Command command = line.isScript() ? Command.shell(words.get(0)) : Command.of(words);
    command.sizeHint(sources.sizeOfNamed(String.join(" ", words), cwd));
    command.cwd(cwd).project(Path.of(scope.text().project()));
    thunk.options().applyTo(command, variables.preferringVars());
    thunk.env().forEach((name, value) -> command.env(name, variables.joined(value)));
    tools.forEach(command::tool);

    if (!scope.host().shadowed().isEmpty()) {
      for (String program : command.programs()) {
        String script = program.contains("/") ? RelativePaths.resolve(cwd, program).orElse("") : "";
        for (String started : sources.programsOf(script)) {
          command.checkProgram(started, scope.host());
        }
      }
    }
    return command;
  }

  /** The script of {@code [bash, -c, script]} is a shell string like any other. */
  private List<String> argv(Line line, Variables variables) {
    List<String> argv = new ArrayList<>();
    for (Text word : line.words()) {
      argv.add(word.text());
      boolean script =
          word.text().contains("${")
              && !variables.isList(word.text())
              && CommandLines.scriptIn(argv) == argv.size() - 1;
      argv.remove(argv.size() - 1);
      if (script) {
        argv.add(ScriptTemplate.expand(word, variables, shellVariables(variables)));
      } else {
        argv.addAll(variables.words(List.of(word)));
      }
      origin.checkSize(argv.size(), word.line());
    }
    return argv;
  }

  private Set<String> shellVariables(Variables variables) {
    return Sets.union(
        thunk.env().keySet(),
        Set.copyOf(variables.preferringVars().words(thunk.options().secrets())));
  }

  private @Nullable String path(@Nullable Text written, Variables variables) {
    return written == null
        ? null
        : InputSelector.path(new Text(variables.text(written), written.line()), origin);
  }
}
