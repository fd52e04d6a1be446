package dev.thunkgraph.cli.inspect;

import dev.thunkgraph.cli.shared.Text;
import dev.thunkgraph.commands.state.SystemState;
import dev.thunkgraph.graph.history.Changes;
import dev.thunkgraph.graph.history.Changes.Change;
import dev.thunkgraph.graph.history.Explanation;
import java.io.PrintStream;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Words the causes and changes that {@code why}, {@code diff} and the page give, as one sentence
 * each.
 */
final class ChangeText {
  private static final String OF_COMMAND = "Invocation";
  private static final String OF_STEP = "InPlaceCommand";

  private ChangeText() {}

  static void print(Changes changes, String indent, PrintStream out) {
    lines(changes).forEach(line -> out.println(indent + line));
  }

  /** A cause: its changes, or its reason if it has none. */
  static List<String> lines(Explanation.Reason reason, Changes changes, boolean partial) {
    return changes.isEmpty() ? List.of(words(reason, partial)) : lines(changes);
  }

  private static List<String> lines(Changes changes) {
    return Stream.concat(
            changes.list().stream().map(change -> Text.clean(describe(change))),
            changes.complete() ? Stream.empty() : Stream.of("and more"))
        .toList();
  }

  private static String words(Explanation.Reason reason, boolean partial) {
    return switch (reason) {
      case CHANGED -> "has other arguments";
      case NEW ->
          partial
              ? "has nothing like it on the records that are left"
              : "is new: no recent run has anything like it";
      case NO_RESULT_BEFORE ->
          "is unchanged, but had failed or not finished, so nothing was stored";
      case UNCACHED ->
          "is unchanged, but reads the world: it is uncached, or its result had expired";
      case RESULT_NOT_USED ->
          "is unchanged, but its result was collected, forgotten, lost or made from a failure, or was being checked";
      case UNSTABLE -> "is unchanged, but gave another value: it is a race, or is not pure";
      case IMPURE_REACTOR -> "has reactions that are not declared pure, and those run every time";
      case STEPS_NOT_STORED ->
          "is pure, but had steps that the store lacked: with new values or tags, or too quick or too large to keep";
      case REACTOR -> "is a reactor, which is started anew in each run";
    };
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
      return subjectOfRead(change.where(), change.path())
          + (change.before().isEmpty() ? " was absent, and is there now" : verb);
    }
    String values =
        Stream.of(change.before(), change.after())
            .flatMap(Optional::stream)
            .filter(text -> !text.isEmpty())
            .collect(Collectors.joining(" -> "));
    if (isInFieldOf(OF_STEP, change)) {
      return ofNinjaStep(change.names(), verb, values);
    }
    if (change.path().equals("RunSettings.forcedBy")) {
      return change.after().orElse("").length() > 2
          ? "--force was given"
          : "--force was given before";
    }
    return place(change) + verb + (values.isEmpty() ? "" : ": " + values);
  }

  private static boolean isInFieldOf(String record, Change change) {
    return change.names().size() > 1 && change.names().get(0).equals(record);
  }

  /** Of files and the environment, a step has only digests, which would tell the reader nothing. */
  private static String ofNinjaStep(List<String> names, String verb, String values) {
    return switch (names.get(1)) {
      case "inputs" -> names.get(names.size() - 1) + verb;
      case "environment" -> "the environment changed";
      case "responses" -> "the response file changed";
      case "script" -> "the command line changed: " + values;
      case "folder" -> "the build folder changed: " + values;
      case "outputs" -> "an output" + verb + ": " + values;
      default -> "a depfile or response file" + verb + ": " + values;
    };
  }

  static String subjectOfRead(String sensor, String question) {
    return sensor.equals("system") || sensor.equals("build") || sensor.isEmpty()
        ? SystemState.describe(question)
        : sensor + " " + question;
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
    if (isInFieldOf(OF_COMMAND, change)) {
      List<String> names = change.names();
      return names.size() == 3 && names.get(1).equals("env")
          ? "variable " + names.get(2)
          : path.substring(OF_COMMAND.length() + 1);
    }
    if (where.isEmpty() || path.isEmpty()) {
      return where.isEmpty() && path.isEmpty() ? "the value" : where + path;
    }
    return where + (path.startsWith("[") ? "" : ", ") + path;
  }
}
