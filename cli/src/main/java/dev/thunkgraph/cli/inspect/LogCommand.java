package dev.thunkgraph.cli.inspect;

import dev.thunkgraph.cli.shared.JsonOutput;
import dev.thunkgraph.cli.shared.ReadingCommand;
import dev.thunkgraph.cli.shared.Text;
import dev.thunkgraph.cli.shared.TextTable;
import dev.thunkgraph.graph.history.History;
import dev.thunkgraph.graph.history.RunSummary;
import dev.thunkgraph.store.Store;
import java.io.IOException;
import java.io.PrintStream;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code thunk log}: lists the runs in the store. */
@Command(
    name = "log",
    description = "List the runs, newest first.",
    footerHeading = "Examples:%n",
    footer = {"  thunk log", "  thunk log -n 1 --json"})
public final class LogCommand extends ReadingCommand {
  @Option(
      names = {"-n", "--limit"},
      paramLabel = "N",
      description = "How many to list (default: 20).")
  private int limit = 20;

  @Override
  public void inspect(Store store, History history) throws IOException {
    List<RunSummary> runs = history.runs(atLeast(1, limit, "--limit"));
    if (json) {
      JsonOutput.print(Map.of("runs", runs.stream().map(HistoryJson::of).toList()), out);
    } else if (runs.isEmpty()) {
      line("the store has no runs yet");
    } else {
      print(runs, out);
    }
  }

  static void print(List<RunSummary> runs, PrintStream out) {
    DateTimeFormatter clock =
        DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss", Locale.ROOT)
            .withZone(ZoneId.systemDefault());
    TextTable table = new TextTable("rlrrrrrrl");
    table.add(
        "run", "started", "time", "executed", "cached", "linked", "cancelled", "failed", "title");
    for (RunSummary run : runs) {
      RunSummary.Counts counts = run.counts();
      String state =
          run.state() == RunSummary.State.CLOSED ? "" : " (" + Text.word(run.state()) + ")";
      table.add(
          run.number(),
          clock.format(run.started()),
          Text.time(run.elapsed()),
          counts.executed(),
          counts.cached(),
          counts.linked(),
          counts.cancelled(),
          counts.failed(),
          run.title() + state);
    }
    table.print(out, "");
  }
}
