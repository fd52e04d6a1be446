package dev.thunkgraph.cli.reactor;

import dev.thunkgraph.cli.shared.JsonOutput;
import dev.thunkgraph.cli.shared.ReadingCommand;
import dev.thunkgraph.cli.shared.StepJson;
import dev.thunkgraph.cli.shared.UsageException;
import dev.thunkgraph.graph.history.History;
import dev.thunkgraph.graph.history.RunSummary;
import dev.thunkgraph.reactors.ReactorHistory;
import dev.thunkgraph.reactors.RecordedStep;
import dev.thunkgraph.reactors.Tag;
import dev.thunkgraph.reactors.time.Ticks;
import dev.thunkgraph.store.Store;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The base of the {@code thunk reactor} subcommands that read the recorded steps of a run. */
abstract class ReactorRecordCommand extends ReadingCommand {
  private static final Pattern TAG =
      Pattern.compile("\\(?\\s*([^,()]+?)\\s*(?:,\\s*(\\d{1,18})\\s*)?\\)?");

  @Option(
      names = "--run",
      paramLabel = "RUN",
      description = "The run (default: the latest of a reactor program).")
  private @Nullable Long run;

  @Override
  public final void inspect(Store store, History history) throws IOException {
    ReactorHistory steps =
        run == null ? ReactorHistory.latest(store) : ReactorHistory.of(store, run);
    inspect(store, history.run(steps.run()), steps);
  }

  abstract void inspect(Store store, RunSummary summary, ReactorHistory steps) throws IOException;

  /**
   * Reads {@code 5s} or {@code 5s,2}, or a tag as it prints. A bare time has the microstep {@code
   * byDefault}.
   */
  static Tag tagOf(String text, String what, long byDefault) {
    Matcher parts = TAG.matcher(text);
    if (!parts.matches() || parts.group(1).matches("0*[1-9]\\d*")) {
      throw new UsageException(
          what + " is a time with its unit and maybe a microstep, such as 5s or 5s,1, not " + text);
    }
    try {
      return new Tag(
          Ticks.parse(parts.group(1)),
          parts.group(2) == null ? byDefault : Long.parseLong(parts.group(2)));
    } catch (IllegalArgumentException e) {
      throw new UsageException(what + ": " + e.getMessage());
    }
  }

  /** Prints a step as a line of text or of JSON. */
  final void print(RecordedStep step) {
    try {
      if (json) {
        JsonOutput.print(StepJson.of(step), out);
      } else {
        line(step.toString());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
