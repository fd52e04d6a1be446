package dev.thunkgraph.commands.graphfile.model;

import dev.thunkgraph.commands.files.RelativePaths;
import dev.thunkgraph.commands.graphfile.model.ThunkDefinition.Line;
import dev.thunkgraph.commands.graphfile.outputs.OutputManifest;
import dev.thunkgraph.commands.graphfile.syntax.DocumentMap;
import dev.thunkgraph.commands.graphfile.syntax.DocumentName;
import dev.thunkgraph.commands.graphfile.syntax.DocumentNode;
import dev.thunkgraph.commands.graphfile.syntax.DocumentNode.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Validates a parsed document against the graph file format, and builds a {@link GraphFile}. */
public final class GraphReader {
  public static final List<String> FILE_KEYS =
      List.of("thunks", "default", "vars", "defaults", "include", "$schema");
  public static final List<String> DEFAULT_KEYS =
      List.of("env", "tools", "cwd", "timeout", "hermetic", "times", "resources", "retries");
  public static final List<String> THUNK_KEYS =
      List.of(
          "run",
          "inputs",
          "outputs",
          "needs",
          "stdout",
          "foreach",
          "matrix",
          "env",
          "tools",
          "cwd",
          "timeout",
          "scan",
          "expands",
          "any",
          "hermetic",
          "times",
          "cache",
          "network",
          "secrets",
          "resources",
          "retries");

  private final DocumentName origin;
  private final Variables variables;
  private final DocumentMap defaults;
  private final Map<String, Text> defaultEnv;
  private final CommandOptions defaultOptions;
  private final Set<String> names;

  private GraphReader(
      DocumentName origin, Variables variables, DocumentMap defaults, Set<String> names) {
    this.origin = origin;
    this.variables = variables;
    this.defaults = defaults;
    this.defaultEnv = defaults.section("env").texts();
    this.defaultOptions = CommandOptions.NONE.with(defaults);
    this.names = names;
  }

  /**
   * Reads a document whose includes have been merged into it.
   *
   * @param given the values that the command line gives variables
   */
  static GraphFile read(DocumentMap file, Map<String, List<String>> given, DocumentName origin) {
    Map<String, DocumentNode.Field> written = file.section("thunks").fields();
    Variables variables = VariableReader.read(file.section("vars").fields(), given, origin);
    GraphReader reader =
        new GraphReader(origin, variables, file.section("defaults"), written.keySet());
    Map<String, ThunkDefinition> thunks = new LinkedHashMap<>();
    written.forEach((name, field) -> thunks.put(name, reader.definition(name, field)));
    GraphFile graph =
        new GraphFile(
            origin,
            variables,
            thunks,
            Dependencies.of(thunks, variables),
            reader.references(file.list("default")));
    graph.inOrder(thunks.keySet().stream().map(name -> new ThunkReference(name, null, 0)).toList());
    return graph;
  }

  private ThunkDefinition definition(String name, DocumentNode.Field field) {
    if (name.isEmpty()
        || name.indexOf('\0') >= 0
        || name.startsWith(OutputManifest.PREFIX)
        || !name.equals(RelativePaths.resolve("", name).orElse(null))) {
      throw origin.error(
          field.line(), "'" + name + "' cannot name a thunk, since it cannot name its out folder");
    }
    DocumentMap thunk =
        new DocumentMap(field.value(), "a thunk", origin).only(THUNK_KEYS, "a thunk");
    checkKind(name, field.line(), thunk);
    Map<String, Text> env = defaultEnv;
    if (thunk.node("env") != null) {
      env = new LinkedHashMap<>(defaultEnv);
      env.putAll(thunk.section("env").texts());
    }
    for (Text output : thunk.list("outputs")) {
      if (output.text().contains("*")) {
        throw origin.error(output.line(), "an output cannot be a glob: name its folder");
      }
    }
    List<Text> tools = new ArrayList<>(thunk.list("tools"));
    tools.addAll(defaults.list("tools"));
    Sweep sweep = Sweep.read(thunk, variables, names);
    CommandOptions options = defaultOptions.with(thunk);
    options.check(variables, sweep != null);
    Predicate<Text> usesItem = text -> sweep != null && variables.usesItem(text);
    List<Text> needs = thunk.list("needs");
    return new ThunkDefinition(
        name,
        field.line(),
        line(thunk, "run"),
        thunk.node("scan") != null,
        thunk.list("inputs"),
        thunk.list("outputs"),
        thunk.text("stdout"),
        thunk.text("expands"),
        orDefault(thunk, "cwd"),
        env,
        tools,
        options,
        sweep,
        references(needs.stream().filter(usesItem.negate()).toList()),
        needs.stream().filter(usesItem).toList(),
        references(thunk.list("any")));
  }

  /** A thunk is a command, a group or a race, and has only the keys of its kind. */
  private void checkKind(String name, int line, DocumentMap thunk) {
    String kind = thunk.node("run") != null ? "run" : thunk.node("any") != null ? "any" : "needs";
    for (Map.Entry<String, DocumentNode.Field> field : thunk.fields().entrySet()) {
      String key = field.getKey();
      if (thunk.node(key) != null && (kind.equals("run") ? key.equals("any") : !key.equals(kind))) {
        String rule =
            kind.equals("needs") ? "' but no 'run'" : "', which cannot go with '" + kind + "'";
        throw origin.error(field.getValue().line(), "'" + name + "' has '" + key + rule);
      }
    }
    if (thunk.node(kind) == null) {
      throw origin.error(line, "'" + name + "' needs one of 'run', 'needs' and 'any'");
    }
    if (kind.equals("any") && variables.expand(thunk.list("any")).isEmpty()) {
      throw origin.error(line, "'any' needs at least one thunk");
    }
  }

  private @Nullable Text orDefault(DocumentMap thunk, String key) {
    Text own = thunk.text(key);
    return own != null ? own : defaults.text(key);
  }

  private static @Nullable Line line(DocumentMap thunk, String key) {
    DocumentNode node = thunk.node(key);
    return node == null ? null : new Line(thunk.list(key), node instanceof Text);
  }

  private List<ThunkReference> references(List<Text> written) {
    return variables.expand(written).stream()
        .map(name -> ThunkReference.of(name, names, origin))
        .toList();
  }
}
