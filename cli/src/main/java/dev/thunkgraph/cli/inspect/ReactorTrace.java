package dev.thunkgraph.cli.inspect;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.thunkgraph.cli.shared.Text;
import dev.thunkgraph.cli.shared.TextTable;
import dev.thunkgraph.graph.history.ComputationSummary;
import dev.thunkgraph.graph.history.History;
import dev.thunkgraph.reactors.ReactorHistory;
import dev.thunkgraph.reactors.RecordedStep;
import dev.thunkgraph.reactors.Tag;
import dev.thunkgraph.store.Store;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;

/** The part of {@code thunk trace} that shows the steps of reactor programs. */
final class ReactorTrace {
  private static final int MOST_ROOTS = 1000;

  private final PriorityQueue<RecordedStep> longest =
      new PriorityQueue<>(Comparator.comparing(ReactorTrace::timeOf));
  private long steps;
  private long reused;
  private long timed;
  private Duration time = Duration.ZERO;

  /** Where the last timed step ended. */
  private long micros;

  private int thread;

  private ReactorTrace() {}

  static List<ReactorHistory> programsOf(Store store, History history, long run) {
    return history.roots(run, MOST_ROOTS).stream()
        .filter(ComputationSummary::reactor)
        .flatMap(root -> ReactorHistory.find(store, root.address()).stream())
        .toList();
  }

  private static Duration timeOf(RecordedStep step) {
    return step.timing().orElseThrow().time();
  }

  static void printLongest(ReactorHistory program, int limit, PrintStream out) {
    ReactorTrace trace = new ReactorTrace();
    program.forEachStep("main", Tag.ZERO, ReactorHistory.END, step -> trace.count(step, limit));
    out.println(
        "its reactors took "
            + Text.count(trace.steps, "step")
            + program.start().map(tag -> " after " + tag).orElse("")
            + (trace.reused == 0 ? "" : ", " + trace.reused + " of them from the store"));
    if (trace.longest.isEmpty()) {
      return;
    }
    out.println(
        "the "
            + trace.timed
            + " that were timed took "
            + Text.time(trace.time)
            + " in all, and the longest are:");
    out.println();
    TextTable table = new TextTable("rrll").add("start", "time", "tag", "name");
    trace.longest.stream()
        .sorted(Comparator.comparing(step -> step.timing().orElseThrow().start()))
        .forEach(
            step ->
                table.add(
                    Text.time(step.timing().orElseThrow().start()),
                    Text.time(timeOf(step)),
                    step.tag(),
                    step.path() + " " + step.name()));
    table.print(out, "");
  }

  private void count(RecordedStep step, int limit) {
    steps += step.kind() == RecordedStep.Kind.MODE_CHANGE ? 0 : 1;
    reused += step.isReused() ? 1 : 0;
    if (step.timing().isPresent()) {
      timed++;
      time = time.plus(timeOf(step));
      longest.add(step);
      if (longest.size() > limit) {
        longest.remove();
      }
    }
  }

  /** A step that was not timed is drawn with no length, at the end of the last one that was. */
  static void write(ReactorHistory program, JsonGenerator json, int process) {
    ReactorTrace trace = new ReactorTrace();
    program.forEachStep(
        "main", Tag.ZERO, ReactorHistory.END, step -> trace.write(step, json, process));
  }

  private void write(RecordedStep step, JsonGenerator json, int process) {
    long length = 0;
    if (step.timing().isPresent()) {
      micros = step.timing().get().start().toNanos() / 1000;
      length = timeOf(step).toNanos() / 1000;
      thread = step.timing().get().thread();
    }
    try {
      json.writeStartObject();
      json.writeStringField("name", step.path() + " " + step.name());
      json.writeStringField("cat", Text.word(step.kind()));
      json.writeStringField("ph", "X");
      json.writeNumberField("ts", micros);
      json.writeNumberField("dur", length);
      json.writeNumberField("pid", process);
      json.writeNumberField("tid", thread);
      json.writeObjectFieldStart("args");
      json.writeStringField("tag", step.tag().toString());
      json.writeStringField("step", step.describe());
      json.writeEndObject();
      json.writeEndObject();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    micros += length;
  }
}
