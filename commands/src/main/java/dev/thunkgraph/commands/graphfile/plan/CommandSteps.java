package dev.thunkgraph.commands.graphfile.plan;

import dev.thunkgraph.commands.Command;
import dev.thunkgraph.commands.CommandResult;
import dev.thunkgraph.commands.Tool;
import dev.thunkgraph.commands.files.RelativePaths;
import dev.thunkgraph.commands.files.TreeBuilder;
import dev.thunkgraph.commands.graphfile.GraphFileException;
import dev.thunkgraph.commands.graphfile.Outcome;
import dev.thunkgraph.commands.graphfile.model.ScriptTemplate;
import dev.thunkgraph.commands.graphfile.model.ThunkDefinition;
import dev.thunkgraph.commands.graphfile.model.ThunkDefinition.Line;
import dev.thunkgraph.commands.graphfile.model.Variables;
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
import org.jspecify.annotations.Nullable;

/**
 * Builds the {@link Step} of a definition that has {@code run}, or one step for each item of its
 * foreach.
 */
final class CommandSteps {
  private final ThunkDefinition thunk;
  private final GraphScope scope;
  private final Variables variables;
  private final InputSelector sources;
  private final OutputConflicts overlaps;
  private final Content content;
  private final List<Tool> tools = new ArrayList<>();
  private final Map<String, Tool> installed = new HashMap<>();

  /** The tools that lie in the view, and links to the installed ones that have relative paths. */
  private final Map<String, TreeEntry> toolFiles = new HashMap<>();

  CommandSteps(
      ThunkDefinition thunk,
      GraphScope scope,
      Variables variables,
      InputSelector sources,
      OutputConflicts overlaps,
      Content content) {
    this.thunk = thunk;
    this.scope = scope;
    this.variables = variables;
    this.sources = sources;
    this.overlaps = overlaps;
    this.content = content;
    thunk.tools().forEach(this::addTool);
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
          scope.origin().generated()
              ? "is not among the tools of the command that wrote this graph"
              : written.text().contains("/")
                  ? "does not exist"
                  : "does not exist: a tool is a path, such as `command -v` prints";
      throw scope.origin().error(written.line(), "the tool '" + written.text() + "' " + problem);
    }
    tools.add(tool);
  }

  /**
   * The step of a definition with no foreach.
   *
   * @param needed the files of its needs
   * @param before the steps that make them
   */
  Step step(List<Thunk<Tree>> needed, List<Step> before) {
    return step(thunk.name(), variables, new TreeBuilder(content), "", needed, before);
  }

  Step stepForItem(String item, List<Thunk<Tree>> needed, List<Step> before) {
    return step(label(item), variables.forItem(item), new TreeBuilder(content), "", needed, before);
  }

  /** The step for an item that is a file of {@code from}, and so an input. */
  Step stepForFile(String path, InputSelector from, List<Thunk<Tree>> needed, List<Step> before) {
    TreeBuilder files = new TreeBuilder(content);
    from.add(path, files);
    // So that no program takes the file for an option.
    String item = path.startsWith("-") ? "./" + path : path;
    return step(label(path), variables.forItem(item), files, path, needed, before);
  }

  /** Finds the mistakes that would show only once the items are known. */
  void checkForAnyItem() {
    Variables any = variables.forItem("a/b/c/d/item");
    try {
      command(Objects.requireNonNull(thunk.run()), any, "").on(scope.host());
      any.expand(thunk.outputs());
      path(thunk.stdout(), any);
    } catch (IllegalArgumentException e) {
      throw mistake(thunk.name(), e);
    }
  }

  private GraphFileException mistake(String label, IllegalArgumentException cause) {
    return scope.origin().error(thunk.line(), "'" + label + "': " + cause.getMessage());
  }

  private String label(String item) {
    return thunk.name() + "[" + item + "]";
  }

  /** {@code item} is the path of a file that is among {@code files}, or empty. */
  private Step step(
      String label,
      Variables variables,
      TreeBuilder files,
      String item,
      List<Thunk<Tree>> needed,
      List<Step> before) {
    try {
      List<Text> inputs = variables.expand(thunk.inputs());
      for (Text input : inputs) {
        sources.add(input, thunk.hasScan(), files);
      }
      List<String> outputs = outputs(variables);
      for (String output : outputs) {
        // An old copy that a folder or a glob brings along could pass for the command's work.
        if (!output.isEmpty() && sources.exists(output) && !isNamed(output, inputs, item)) {
          files.remove(output);
        }
      }
      toolFiles.forEach(files::put);
      List<Thunk<Tree>> trees = new ArrayList<>(needed);
      if (!files.isEmpty() || needed.isEmpty()) {
        trees.add(Thunk.value(files.toTree()));
      }
      return stepOver(Command.merge(trees), outputs, label, variables, before);
    } catch (IllegalArgumentException e) {
      throw mistake(label, e);
    }
  }

  /** Whether an input is the output, or names something in it. */
  private boolean isNamed(String output, List<Text> inputs, String item) {
    return RelativePaths.isWithin(item, output)
        || inputs.stream()
            .anyMatch(
                input -> RelativePaths.isWithin(InputSelector.path(input, scope.origin()), output));
  }

  private List<String> outputs(Variables variables) {
    List<String> outputs = new ArrayList<>();
    for (Text output : variables.expand(thunk.outputs())) {
      outputs.add(InputSelector.path(output, scope.origin()));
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
      List<Step> before) {
    String cwd = Objects.requireNonNullElse(path(thunk.cwd(), variables), "");
    Command command = command(Objects.requireNonNull(thunk.run()), variables, cwd);
    String next = path(thunk.expands(), variables);
    Optional.ofNullable(path(thunk.stdout(), variables)).ifPresent(command::stdout);
    outputs.forEach(command::output);
    Thunk<CommandResult> result = command.inputs(inputs).on(scope.host());
    if (next == null) {
      overlaps.declare(thunk, label, outputs);
      return Step.of(label, result, before);
    }
    Step writer = Step.of(label + " (plan)", result, before);
    Thunk<Outcome> rest = GeneratedGraph.of(inputs, writer.files(), next, installed, scope);
    return Step.of(label, rest, List.of(writer));
  }

  private Command command(Line line, Variables variables, String cwd) {
    List<String> words =
        line.isScript()
            ? List.of(ScriptTemplate.expand(line.words().get(0), variables, thunk.env().keySet()))
            : argv(line, variables);
    Command command = line.isScript() ? Command.shell(words.get(0)) : Command.of(words);
    command.sizeHint(sources.sizeOfNamed(String.join(" ", words), cwd));
    command.cwd(cwd).project(Path.of(scope.project()));
    if (thunk.hermetic()) {
      command.hermetic();
    }
    if (thunk.times()) {
      command.times();
    }
    thunk.env().forEach((name, value) -> command.env(name, variables.joined(value)));
    tools.forEach(command::tool);
    if (thunk.timeout() != null) {
      command.timeout(thunk.timeout());
    }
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
        argv.add(ScriptTemplate.expand(word, variables, thunk.env().keySet()));
      } else {
        argv.addAll(variables.words(List.of(word)));
      }
      scope.origin().checkSize(argv.size(), word.line());
    }
    return argv;
  }

  private @Nullable String path(@Nullable Text written, Variables variables) {
    return written == null
        ? null
        : InputSelector.path(new Text(variables.text(written), written.line()), scope.origin());
  }
}
