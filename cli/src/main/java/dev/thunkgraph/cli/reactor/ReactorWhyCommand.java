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

/** {@code thunk reactor why}: prints the reactions and events behind a value. */
@Command(
    name = "why",
    description = "Show the chain of reactions, wires and events behind a value, the latest first.",
    footerHeading = "Examples:%n",
    footer = {
      "  thunk reactor why main.motor.speed",
      "  thunk reactor why main.controller.mode --at 5s"
    })
final class ReactorWhyCommand extends ReactorRecordCommand {
  @Parameters(
      paramLabel = "PATH.NAME",
      description = "A variable, port, timer or action of an instance, or its mode.")
  private String name = "";

  @Option(
      names = "--at",
      paramLabel = "TAG",
      description = "Its last value up to this tag, such as 5s or 5s,1 (default: the end).")
  private @Nullable String at;

  @Option(
      names = {"-n", "--limit"},
      paramLabel = "N",
      description = "How many links to list (default: 20).")
  private int limit = 20;

  @Override
  void inspect(Store store, RunSummary summary, ReactorHistory steps) {
    Tag tag = at == null ? ReactorHistory.END : tagOf(at, "--at", Long.MAX_VALUE);
    List<RecordedStep> chain =
        steps.why(name, tag, Math.min(atLeast(1, limit, "--limit"), Integer.MAX_VALUE - 1) + 1);
    chain.stream().limit(limit).forEach(this::print);
    if (chain.isEmpty()) {
      err.println(
          "thunk: "
              + Text.clean(name)
              + " has no value in the record of run "
              + steps.run()
              + (at == null ? "" : " up to that tag"));
    } else if (chain.size() > limit) {
      err.println("thunk: the chain goes on; a greater --limit lists more");
    }
  }
}
