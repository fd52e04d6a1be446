package dev.thunkgraph.cli.inspect;

import dev.thunkgraph.cli.shared.JsonOutput;
import dev.thunkgraph.cli.shared.ReadingCommand;
import dev.thunkgraph.cli.shared.Text;
import dev.thunkgraph.cli.shared.UsageException;
import dev.thunkgraph.graph.history.Address;
import dev.thunkgraph.graph.history.Changes;
import dev.thunkgraph.graph.history.ComputationSummary;
import dev.thunkgraph.graph.history.GraphDifference;
import dev.thunkgraph.graph.history.History;
import dev.thunkgraph.graph.history.RunSummary;
import dev.thunkgraph.graph.history.Target;
import dev.thunkgraph.store.Store;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code thunk diff}: compares two runs, thunks, trees or values. */
@Command(
    name = "diff",
    description = "Compare two runs, thunks, trees or values.",
    footerHeading = "Examples:%n",
    footer = {
      "  thunk diff                     the latest two runs",
      "  thunk diff 3 4                 what was added, removed and changed in run 4",
      "  thunk diff 3:app 4:app         two thunks, with all that they need",
      "  thunk diff 5e1f09aa 77c0d2b4   the files that differ between two trees"
    })
public final class DiffCommand extends ReadingCommand {
  @Parameters(
      index = "0",
      arity = "0..1",
      paramLabel = "A",
      description = "The earlier one, as for show.")
  private @Nullable String first;

  @Parameters(index = "1", arity = "0..1", paramLabel = "B", description = "The later one.")
  private @Nullable String second;

  @Option(
      names = {"-n", "--limit"},
      paramLabel = "N",
      description = "How many differences to list (default: 100).")
  private int limit = 100;

  @Override
  public void inspect(Store store, History history) throws IOException {
    atLeast(0, limit, "--limit");
    if (first == null) {
      List<RunSummary> runs = history.runs(2);
      if (runs.size() < 2) {
        throw new UsageException(
            "the store has " + Text.count(runs.size(), "run") + ", and a comparison takes two");
      }
      print(history.diff(runs.get(1).number(), runs.get(0).number(), limit));
      return;
    }
    if (second == null) {
      throw new UsageException("give two things to compare, or none for the latest two runs");
    }
    Target before = history.resolve(first);
    Target after = history.resolve(second);
    if (before instanceof Target.Run a && after instanceof Target.Run b) {
      print(history.diff(a.number(), b.number(), limit));
      return;
    }
    if (before instanceof Target.Run || after instanceof Target.Run) {
      throw new UsageException("a run can be compared only with another run");
    }
    Optional<Address> a = history.computationOf(before);
    Optional<Address> b = history.computationOf(after);
    if (a.isPresent() && b.isPresent()) {
      print(history.diff(a.get(), b.get(), limit));
      return;
    }
    Changes changes = history.diff(history.valueOf(before), history.valueOf(after), limit);
    if (json) {
      JsonOutput.print(Map.of("changes", HistoryJson.of(changes)), out);
    } else if (changes.isEmpty()) {
      line("no difference");
    } else {
      ChangeText.print(changes, "", out);
    }
  }

  private void print(GraphDifference difference) throws IOException {
    if (json) {
      JsonOutput.print(toJson(difference), out);
      return;
    }
    difference.entries().forEach(this::print);
    int all = difference.added() + difference.removed() + difference.changed();
    if (all > difference.entries().size()) {
      line("... " + (all - difference.entries().size()) + " more, which a higher --limit shows");
    }
    line(
        difference.isEmpty()
            ? "no difference"
            : difference.changed()
                + " changed, "
                + difference.added()
                + " added, "
                + difference.removed()
                + " removed, "
                + difference.same()
                + " the same");
  }

  private void print(GraphDifference.Entry entry) {
    ComputationSummary before = entry.before().orElse(null);
    ComputationSummary after = entry.after().orElse(null);
    if (before == null || after == null) {
      line(
          (before == null ? "+ " : "- ")
              + Text.name(entry.after().or(entry::before).orElseThrow()));
      return;
    }
    String outcome = entry.result().isEmpty() ? ": the same result" : "";
    if (!before.status().hasValue() || !after.status().hasValue()) {
      outcome = ": " + before.status() + " -> " + after.status();
    }
    line("~ " + after.name() + " (" + before.address() + " -> " + after.address() + ")" + outcome);
    ChangeText.print(entry.changes(), "    ", out);
    ChangeText.print(entry.result(), "    ", out);
  }

  private static Object toJson(GraphDifference difference) {
    List<Object> entries = new ArrayList<>();
    for (GraphDifference.Entry entry : difference.entries()) {
      entries.add(
          JsonOutput.object(
              "before",
              entry.before().map(HistoryJson::of),
              "after",
              entry.after().map(HistoryJson::of),
              "changes",
              HistoryJson.of(entry.changes()),
              "result",
              HistoryJson.of(entry.result())));
    }
    return JsonOutput.object(
        "changed",
        difference.changed(),
        "added",
        difference.added(),
        "removed",
        difference.removed(),
        "same",
        difference.same(),
        "entries",
        entries);
  }
}
