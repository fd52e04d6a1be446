package dev.thunkgraph.cli.reactor;

import dev.thunkgraph.cli.shared.Text;
import dev.thunkgraph.graph.history.RunSummary;
import dev.thunkgraph.reactors.ReactorHistory;
import dev.thunkgraph.reactors.RecordedStep;
import dev.thunkgraph.reactors.Tag;
import dev.thunkgraph.store.Store;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code thunk reactor history}: lists the reactions, mutations and mode changes of a run. */
@Command(
    name = "history",
    description =
        "List the steps of a run: each reaction, mutation and mode change, with what it set.",
    footerHeading = "Examples:%n",
    footer = {
      "  thunk reactor history",
      "  thunk reactor history main.controller --from 2s --to 3s",
      "  thunk reactor history --all --json       one object a line"
    })
final class ReactorHistoryCommand extends ReactorRecordCommand {
  @Parameters(
      arity = "0..1",
      paramLabel = "PATH",
      description = "Only this instance and those beneath it.")
  private String path = "main";

  @Option(names = "--from", paramLabel = "TAG", description = "The first tag, such as 5s or 5s,1.")
  private @Nullable String from;

  @Option(names = "--to", paramLabel = "TAG", description = "The last tag.")
  private @Nullable String to;

  @Option(
      names = {"-n", "--limit"},
      paramLabel = "N",
      description = "How many of the latest to list (default: 1000).")
  private int limit = 1000;

  @Option(names = "--all", description = "List all that the record has.")
  private boolean all;

  @Override
  void inspect(Store store, RunSummary summary, ReactorHistory steps) {
    Tag first = from == null ? Tag.ZERO : tagOf(from, "--from", 0);
    Tag last = to == null ? ReactorHistory.END : tagOf(to, "--to", Long.MAX_VALUE);
    long[] count = {0};
    if (all) {
      steps.forEachStep(
          path,
          first,
          last,
          step -> {
            count[0]++;
            print(step);
          });
    } else {
      List<RecordedStep> latest =
          steps.lastSteps(
              path, first, last, Math.min(atLeast(1, limit, "--limit"), Integer.MAX_VALUE - 1) + 1);
      latest.subList(latest.size() > limit ? 1 : 0, latest.size()).forEach(this::print);
      count[0] = latest.size();
    }
    if (!all && count[0] > limit) {
      err.println(
          "thunk: these are the latest "
              + Text.count(limit, "step")
              + "; --all lists the earlier ones");
      return;
    }
    if (count[0] == 0) {
      err.println(
          "thunk: run "
              + steps.run()
              + " has no such step of "
              + Text.clean(path)
              + (path.startsWith("main") ? "" : "; paths start with main"));
    }
    steps
        .start()
        .filter(start -> start.compareTo(first) >= 0)
        .ifPresent(
            start ->
                err.println("thunk: the record of run " + steps.run() + " begins after " + start));
  }
}
