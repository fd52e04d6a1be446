package dev.thunkgraph.cli.inspect;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import dev.thunkgraph.cli.shared.ReadingCommand;
import dev.thunkgraph.cli.shared.Text;
import dev.thunkgraph.cli.shared.TextTable;
import dev.thunkgraph.graph.history.ComputationSummary;
import dev.thunkgraph.graph.history.CriticalPath;
import dev.thunkgraph.graph.history.CriticalPath.Span;
import dev.thunkgraph.graph.history.History;
import dev.thunkgraph.graph.history.RunSummary;
import dev.thunkgraph.reactors.ReactorHistory;
import dev.thunkgraph.store.Store;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * {@code thunk trace}: prints a run's critical path and slowest steps, or writes the run in
 * Chrome's trace format.
 */
@Command(
    name = "trace",
    description =
        "Show a run's critical path and slowest steps, or write the run as a trace for Perfetto.",
    footerHeading = "Examples:%n",
    footer = {
      "  thunk trace                       the chain of work that took longest",
      "  thunk trace --json > trace.json   Chrome trace format, for ui.perfetto.dev"
    })
public final class TraceCommand extends ReadingCommand {
  private static final int WORKERS = 1;
  private static final int CRITICAL_PATH = 2;

  @Parameters(arity = "0..1", paramLabel = "RUN", description = "The run (default: the latest).")
  private @Nullable Long run;

  @Option(
      names = {"-n", "--limit"},
      paramLabel = "N",
      description = "How many steps to list, of the path and of the slowest (default: 20).")
  private int limit = 20;

  @Override
  public void inspect(Store store, History history) throws IOException {
    RunSummary summary = history.run(runOrLatest(history, run));
    List<ReactorHistory> programs = ReactorTrace.programsOf(store, history, summary.number());
    if (json) {
      writeTrace(history, summary, programs);
      return;
    }
    CriticalPath path = history.criticalPath(summary.number(), atLeast(0, limit, "--limit"));
    if (path.steps() > 0) {
      printPath(summary, path);
    } else if (programs.isEmpty()) {
      boolean hasReactors =
          history.roots(summary.number(), 1).stream().anyMatch(ComputationSummary::reactor);
      line(
          hasReactors
              ? "run " + summary.number() + " has not recorded the steps of its reactors"
              : "nothing ran in run " + summary.number());
      return;
    }
    for (int i = 0; i < programs.size(); i++) {
      if (i > 0 || path.steps() > 0) {
        line("");
      }
      ReactorTrace.printLongest(programs.get(i), limit, out);
    }
    err.println("thunk: --json writes the whole run in Chrome's trace format, for Perfetto");
  }

  private void printPath(RunSummary summary, CriticalPath path) {
    line(
        "run "
            + summary.number()
            + " took "
            + Text.time(summary.elapsed())
            + ", and its operators "
            + Text.time(path.work())
            + " in all");
    line(
        "the critical path takes "
            + Text.time(path.length())
            + " in "
            + Text.count(path.steps(), "step")
            + (path.steps() > path.spans().size() ? ", of which the longest are:" : ":"));
    printSpans(path.spans());
    if (!path.slowest().isEmpty()) {
      line("");
      line("the slowest steps, on the path or not:");
      printSpans(path.slowest());
    }
  }

  private void printSpans(List<Span> spans) {
    line("");
    boolean ranRemotely = spans.stream().anyMatch(span -> span.worker().isPresent());
    TextTable table =
        new TextTable("rrlll").add("start", "time", "id", "name", ranRemotely ? "worker" : "");
    for (Span span : spans) {
      table.add(
          Text.time(span.start()),
          Text.time(span.time()),
          span.address(),
          Text.plainName(span.name(), span.operator()),
          span.worker().orElse(""));
    }
    table.print(out, "");
  }

  /** Written as the record is read, since a run may have millions of spans. */
  private void writeTrace(History history, RunSummary summary, List<ReactorHistory> programs)
      throws IOException {
    try (JsonGenerator trace = new JsonFactory().createGenerator(out)) {
      trace.disable(JsonGenerator.Feature.AUTO_CLOSE_TARGET);
      trace.writeStartObject();
      trace.writeArrayFieldStart("traceEvents");
      writeProcess(trace, WORKERS, "run " + summary.number() + ": " + summary.title());
      writeProcess(trace, CRITICAL_PATH, "critical path");
      Map<String, Integer> processes = new LinkedHashMap<>();
      CriticalPath path =
          history.trace(
              summary.number(),
              Integer.MAX_VALUE,
              span -> {
                if (span.thread() == 0 && span.worker().isEmpty()) {
                  writeAsync(trace, span);
                } else {
                  write(trace, span, processOf(span, processes), span.thread());
                }
              });
      path.spans().forEach(span -> write(trace, span, CRITICAL_PATH, 0));
      for (Map.Entry<String, Integer> process : processes.entrySet()) {
        writeProcess(trace, process.getValue(), "worker " + process.getKey());
      }
      int next = CRITICAL_PATH + 1 + processes.size();
      for (ReactorHistory program : programs) {
        writeProcess(trace, next, "reactor program");
        ReactorTrace.write(program, trace, next++);
      }
      trace.writeEndArray();
      trace.writeEndObject();
    }
    out.println();
  }

  /** Each worker of a cluster is drawn as a process, with a thread for each slot. */
  private static int processOf(Span span, Map<String, Integer> processes) {
    return span.worker()
        .map(name -> processes.computeIfAbsent(name, first -> CRITICAL_PATH + 1 + processes.size()))
        .orElse(WORKERS);
  }

  private static void writeProcess(JsonGenerator trace, int process, String name)
      throws IOException {
    trace.writeStartObject();
    trace.writeStringField("name", "process_name");
    trace.writeStringField("ph", "M");
    trace.writeNumberField("pid", process);
    trace.writeObjectFieldStart("args");
    trace.writeStringField("name", name);
    trace.writeEndObject();
    trace.writeEndObject();
  }

  /** Spans with no thread may overlap, so each is a pair of events that an id joins. */
  private static void writeAsync(JsonGenerator trace, Span span) {
    try {
      for (String phase : List.of("b", "e")) {
        Duration at = phase.equals("b") ? span.start() : span.start().plus(span.time());
        trace.writeStartObject();
        trace.writeStringField("name", span.name());
        trace.writeStringField("cat", span.operator());
        trace.writeStringField("ph", phase);
        trace.writeStringField("id", span.address().toString());
        trace.writeNumberField("ts", at.toNanos() / 1000);
        trace.writeNumberField("pid", WORKERS);
        trace.writeEndObject();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void write(JsonGenerator trace, Span span, int process, int thread) {
    try {
      trace.writeStartObject();
      trace.writeStringField("name", span.name());
      trace.writeStringField("cat", span.operator());
      trace.writeStringField("ph", "X");
      // Starts are recorded in whole microseconds. Lengths are cut to match, so no two overlap.
      trace.writeNumberField("ts", span.start().toNanos() / 1000);
      trace.writeNumberField("dur", span.time().toNanos() / 1000);
      trace.writeNumberField("pid", process);
      trace.writeNumberField("tid", thread);
      trace.writeObjectFieldStart("args");
      trace.writeStringField("id", span.address().toString());
      trace.writeEndObject();
      trace.writeEndObject();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
