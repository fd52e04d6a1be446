package dev.thunkgraph.cli.run;

import com.google.common.base.Ascii;
import dev.thunkgraph.cli.run.RunListener.Failed;
import dev.thunkgraph.cli.shared.ErrorReporter;
import dev.thunkgraph.cli.shared.ExitCode;
import dev.thunkgraph.cli.shared.JsonOutput;
import dev.thunkgraph.cli.shared.Subcommand;
import dev.thunkgraph.cli.shared.Text;
import dev.thunkgraph.commands.CommandException;
import dev.thunkgraph.commands.failure.FailedRun;
import dev.thunkgraph.commands.graphfile.Outcome;
import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.Failure;
import dev.thunkgraph.store.MissingContentException;
import dev.thunkgraph.store.StoreException;
import dev.thunkgraph.strategies.CheckException;
import dev.thunkgraph.strategies.ComputationException;
import dev.thunkgraph.strategies.Engine;
import dev.thunkgraph.strategies.NotRunException;
import dev.thunkgraph.strategies.Stats;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Prints how {@code thunk run} ended: its failures, what a check or a dry run found, and the
 * counts.
 */
final class RunReport {
  private final Subcommand command;
  private final PrintStream err;
  private final RunListener listener;
  private final Engine engine;
  private final Path sources;
  private final FailedFolders folders;
  private List<FailedRun> interrupted = List.of();
  private final List<Failed> failures = new ArrayList<>();

  RunReport(
      Subcommand command,
      RunListener listener,
      Engine engine,
      Path sources,
      FailedFolders folders) {
    this.folders = folders;
    this.command = command;
    this.err = command.err;
    this.listener = listener;
    this.engine = engine;
    this.sources = sources;
  }

  void finished(Outcome outcome) {
    listener.setCommands(outcome.commands().length);
    listener.forget(listener.display.takeUnshown());
    for (Outcome.Log log : outcome.logs()) {
      listener.show(log, null);
    }
    if (!outcome.complete()) {
      failures.addAll(listener.failures());
    }
  }

  /** {@code ended} are the commands that were cut short by the failure. */
  void failed(ComputationException exception, List<FailedRun> ended) {
    interrupted = ended;
    for (Failure.Cause cause : exception.failures()) {
      if (!(cause.thrown() instanceof NotRunException)) {
        failures.add(new Failed(nameOf(cause), cause.thrown()));
      }
    }
  }

  /** The commands that differ are named from what the listener has heard. */
  void failed(CheckException exception) {
    failures.addAll(listener.failures());
    if (listener.divergences().isEmpty()) {
      failures.add(new Failed("the run", exception));
    }
  }

  /** The last name on the chain that the user gave. */
  private static String nameOf(Failure.Cause cause) {
    String name = "";
    for (Application<?> thunk : cause.chain()) {
      name = thunk.label().orElse(name);
    }
    return name;
  }

  /** Prints the report, and gives the exit code. */
  int print(boolean dryRun) throws IOException {
    Map<String, Object> result = counts();
    String summary = summary(result);
    List<Object> failed = new ArrayList<>();
    for (Failed failure : failures) {
      printFailure(failure);
      failed.add(
          Map.of("name", failure.name(), "message", ErrorReporter.describe(failure.cause())));
    }
    printInterrupted(interrupted);
    List<Object> diverged = new ArrayList<>();
    for (RunListener.Diverged divergence : listener.divergences()) {
      List<String> parts = divergence.stored().differences(divergence.fresh(), engine.content());
      err.printf(
          "thunk: %s is not deterministic: %s%n", divergence.name(), String.join(", ", parts));
      diverged.add(Map.of("name", divergence.name(), "differences", parts));
    }
    if (!failed.isEmpty()) {
      result.put("failures", failed);
    }
    if (!diverged.isEmpty()) {
      err.println("thunk: what differed is dropped from the store, and no outputs were written");
      result.put("nondeterministic", diverged);
    }
    if (dryRun) {
      result.put("wouldRun", listener.skipped());
      result.put("waiting", listener.blocked());
      summary =
          listener.skipped().size() + " would run, and " + listener.blocked() + " wait for them";
    }
    if (command.json) {
      JsonOutput.print(result, command.out);
    } else {
      listener.skipped().forEach(name -> command.out.println(Text.clean(name)));
      command.out.flush();
      err.println("thunk: " + summary);
    }
    return failed.isEmpty() && diverged.isEmpty() ? ExitCode.DONE : ExitCode.FAILED;
  }

  private Map<String, Object> counts() {
    Stats stats = engine.stats();
    Map<String, Object> counts = new LinkedHashMap<>();
    counts.put("executed", stats.executed());
    counts.put("cached", listener.countCached(stats));
    counts.put("linked", stats.linked());
    counts.put("cancelled", stats.cancelled());
    counts.put("failed", listener.countFailed(stats));
    return counts;
  }

  private static String summary(Map<String, Object> counts) {
    StringBuilder text = new StringBuilder();
    for (Map.Entry<String, Object> count : counts.entrySet()) {
      String name = count.getKey();
      if (name.equals("executed") || name.equals("cached") || !count.getValue().equals(0L)) {
        text.append(text.length() == 0 ? "" : ", ")
            .append(count.getValue())
            .append(' ')
            .append(name);
      }
    }
    return text.toString();
  }

  private void printFailure(Failed failure) {
    String name = Text.clean(failure.name());
    err.println("thunk: " + name + " failed: " + ErrorReporter.describe(failure.cause()));
    if (failure.cause() instanceof CommandException exception) {
      exception.hints(sources).forEach(hint -> err.println("hint: " + hint));
      keep(exception::keep, "its folder and logs are");
    }
  }

  void printInterrupted(List<FailedRun> commands) {
    for (FailedRun command : commands) {
      String line = Text.clean("$ " + command.commandLine().lines().findFirst().orElse(""));
      keep(
          command::keep,
          "interrupted " + Ascii.truncate(line, 60, "...") + "; its folder and logs are");
    }
  }

  private void keep(FailedFolders.Source command, String subject) {
    try {
      folders
          .keep(command)
          .ifPresent(
              rerun ->
                  err.println("thunk: " + subject + " kept, and this runs it again: " + rerun));
    } catch (IOException | StoreException | MissingContentException e) {
      err.println("thunk: " + subject + " not kept: " + ErrorReporter.describe(e));
    }
  }
}
