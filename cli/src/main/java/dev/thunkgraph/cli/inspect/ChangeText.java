package dev.thunkgraph.cli.inspect;

import dev.thunkgraph.cli.shared.Text;
import dev.thunkgraph.commands.state.SystemState;
import dev.thunkgraph.graph.history.Changes;
import dev.thunkgraph.graph.history.Changes.Change;
import java.io.PrintStream;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Prints the changes that {@code why} and {@code diff} find, as one sentence each. */
final class ChangeText {
  private static final String OF_COMMAND = "Invocation.";
  private static final Pattern VARIABLE = Pattern.compile("env\\[\"(.*)\"]");

  private ChangeText() {}

  static void print(Changes changes, String indent, PrintStream out) {
    for (Change change : changes.list()) {
      out.println(indent + Text.clean(describe(change)));
    }
    if (!changes.complete()) {
      out.println(indent + "and more");
    }
  }

  private static String describe(Change change) {
    String verb =
        change.before().isEmpty()
            ? " was added"
            : change.after().isEmpty() ? " was removed" : " changed";
    if (change.kind() == Change.Kind.CODE) {
      return change.where() + ": " + change.path() + verb;
    }
    if (change.kind() == Change.Kind.READ) {
      return subjectOfRead(change)
          + (change.before().isEmpty() ? " was absent, and is there now" : verb);
    }
    String values =
        Stream.of(change.before(), change.after())
            .flatMap(Optional::stream)
            .filter(text -> !text.isEmpty())
            .collect(Collectors.joining(" -> "));
    if (change.path().equals("RunSettings.forcedBy")) {
      return change.after().orElse("").length() > 2
          ? "--force was given"
          : "--force was given before";
    }
    return place(change) + verb + (values.isEmpty() ? "" : ": " + values);
  }

  private static String subjectOfRead(Change change) {
    return change.where().equals("system") || change.where().isEmpty()
        ? SystemState.describe(change.path())
        : change.where() + " " + change.path();
  }

  private static String place(Change change) {
    String where = change.where();
    String path = change.path();
    if (change.kind() == Change.Kind.FILE) {
      return (where.equals("result") ? "output " : "file ") + path;
    }
    if (path.equals("CommandResult.out") || path.equals("CommandResult.err")) {
      return path.endsWith("out") ? "standard output" : "standard error";
    }
    if (path.startsWith(OF_COMMAND)) {
      String field = path.substring(OF_COMMAND.length());
      Matcher variable = VARIABLE.matcher(field);
      if (variable.matches()) {
        return "variable " + variable.group(1);
      }
      return field;
    }
    if (where.isEmpty() || path.isEmpty()) {
      return where.isEmpty() && path.isEmpty() ? "the value" : where + path;
    }
    return where + (path.startsWith("[") ? "" : ", ") + path;
  }
}
