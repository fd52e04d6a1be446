package dev.thunkgraph.commands.graphfile.model;

import dev.thunkgraph.commands.files.RelativePaths;
import dev.thunkgraph.commands.graphfile.model.ThunkDefinition.Foreach;
import dev.thunkgraph.commands.graphfile.model.ThunkDefinition.Line;
import dev.thunkgraph.commands.graphfile.outputs.OutputManifest;
import dev.thunkgraph.commands.graphfile.syntax.DocumentMap;
import dev.thunkgraph.commands.graphfile.syntax.DocumentName;
import dev.thunkgraph.commands.graphfile.syntax.DocumentNode;
import dev.thunkgraph.commands.graphfile.syntax.DocumentNode.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Validates a parsed document against the graph file format, and builds a {@link GraphFile}. */
public final class GraphReader {
  public static final List<String> FILE_KEYS =
      List.of("thunks", "default", "vars", "defaults", "$schema");
  public static final List<String> DEFAULT_KEYS =
      List.of("env", "tools", "cwd", "timeout", "hermetic", "times");
  public static final List<String> THUNK_KEYS =
      List.of(
          "run",
          "inputs",
          "outputs",
          "needs",
          "stdout",
          "foreach",
          "env",
          "tools",
          "cwd",
          "timeout",
          "scan",
          "expands",
          "any",
          "hermetic",
          "times");

  private static final Pattern DURATION = Pattern.compile("(\\d{1,9}(?:\\.\\d+)?) ?(ms|s|m|h|)");
  private static final Map<String, Long> MILLISECONDS =
      Map.of("ms", 1L, "s", 1000L, "", 1000L, "m", 60_000L, "h", 3_600_000L);

  private final DocumentName origin;
  private final Variables variables;
  private final DocumentMap defaults;
  private final Map<String, Text> defaultEnv;
  private final Set<String> names;

  private GraphReader(
      DocumentName origin, Variables variables, DocumentMap defaults, Set<String> names) {
    this.origin = origin;
    this.variables = variables;
    this.defaults = defaults;
    this.defaultEnv = defaults.section("env").texts();
    this.names = names;
  }

  static GraphFile read(DocumentNode document, DocumentName origin) {
    DocumentMap file =
        new DocumentMap(document, "a graph file", origin).only(FILE_KEYS, "a graph file");
    Map<String, DocumentNode.Field> written = file.section("thunks").fields();
    if (!file.fields().containsKey("thunks")) {
      throw origin.error(document.line(), "a graph file needs 'thunks:'");
    }
    Variables variables = Variables.read(file.section("vars"), origin);
    DocumentMap defaults = file.section("defaults").only(DEFAULT_KEYS, "'defaults'");
    GraphReader reader = new GraphReader(origin, variables, defaults, written.keySet());
    Map<String, ThunkDefinition> thunks = new LinkedHashMap<>();
    written.forEach((name, field) -> thunks.put(name, reader.definition(name, field)));
    return new GraphFile(origin, variables, thunks, variables.expand(file.list("default")));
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
    return new ThunkDefinition(
        name,
        field.line(),
        line(thunk, "run"),
        thunk.node("scan") != null,
        isSet(thunk, "hermetic"),
        isSet(thunk, "times"),
        thunk.list("inputs"),
        thunk.list("outputs"),
        thunk.text("stdout"),
        thunk.text("expands"),
        orDefault(thunk, "cwd"),
        env,
        variables.expand(tools),
        duration(orDefault(thunk, "timeout")),
        foreach(thunk),
        variables.expand(thunk.list("needs")),
        variables.expand(thunk.list("any")));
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

  private boolean isSet(DocumentMap thunk, String key) {
    Text written = orDefault(thunk, key);
    if (written == null) {
      return false;
    }
    return switch (variables.text(written).toLowerCase(Locale.ROOT)) {
      case "true", "yes", "on" -> true;
      case "false", "no", "off" -> false;
      default ->
          throw origin.error(
              written.line(), "'" + key + "' is true or false, not '" + written.text() + "'");
    };
  }

  private static @Nullable Line line(DocumentMap thunk, String key) {
    DocumentNode node = thunk.node(key);
    return node == null ? null : new Line(thunk.list(key), node instanceof Text);
  }

  private @Nullable Foreach foreach(DocumentMap thunk) {
    DocumentNode node = thunk.node("foreach");
    if (node == null) {
      return null;
    }
    if (node instanceof Text text && !variables.isList(text.text())) {
      Text source = new Text(variables.text(text), text.line());
      return names.contains(source.text())
          ? new ThunkDefinition.OutputsOf(source)
          : new ThunkDefinition.Matching(source);
    }
    return new ThunkDefinition.Listed(
        variables.expand(thunk.list("foreach")).stream().map(Text::text).distinct().toList());
  }

  private @Nullable Duration duration(@Nullable Text written) {
    if (written == null) {
      return null;
    }
    String text = variables.text(written);
    Matcher parts = DURATION.matcher(text);
    long milliseconds =
        parts.matches()
            ? (long)
                (Double.parseDouble(parts.group(1)) * MILLISECONDS.getOrDefault(parts.group(2), 0L))
            : 0;
    if (milliseconds == 0) {
      throw origin.error(
          written.line(), "'" + text + "' is no timeout: write one like 500ms, 60s, 5m or 1h");
    }
    return Duration.ofMillis(milliseconds);
  }
}
