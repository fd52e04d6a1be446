package dev.thunkgraph.cli.inspect;

import dev.thunkgraph.cli.shared.JsonOutput;
import dev.thunkgraph.cli.shared.ReadingCommand;
import dev.thunkgraph.cli.shared.StepJson;
import dev.thunkgraph.cli.shared.Text;
import dev.thunkgraph.cli.shared.TextTable;
import dev.thunkgraph.cli.shared.ValueText;
import dev.thunkgraph.graph.history.Address;
import dev.thunkgraph.graph.history.ComputationHistory;
import dev.thunkgraph.graph.history.ComputationSummary;
import dev.thunkgraph.graph.history.History;
import dev.thunkgraph.graph.history.HistoryException;
import dev.thunkgraph.graph.history.RecordedRewrite;
import dev.thunkgraph.graph.history.RunSummary;
import dev.thunkgraph.graph.history.Target;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.reactors.ReactorHistory;
import dev.thunkgraph.reactors.RecordedStep;
import dev.thunkgraph.store.Store;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code thunk show}: prints a run, a computation with its history, a value, a blob or a tree. */
@Command(
    name = "show",
    description = "Show a value, blob, tree, thunk, run, or a computation with its whole history.",
    footerHeading = "Examples:%n",
    footer = {
      "  thunk show main.o       the computation of that name, in its latest run",
      "  thunk show 3:17         computation 17 of run 3",
      "  thunk show 3            run 3",
      "  thunk show 9f86d081     whatever has a hash that starts so"
    })
public final class ShowCommand extends ReadingCommand {
  private static final int LIMIT = 100;

  @Parameters(
      arity = "0..1",
      paramLabel = "REF",
      description =
          "A hash or its prefix, a name, RUN, RUN:ID or RUN:NAME (default: the latest run).")
  private @Nullable String reference;

  @Option(names = "--all", description = "Leave nothing out of a long history, value or tree.")
  private boolean all;

  @Override
  public void inspect(Store store, History history) throws IOException {
    Target target =
        reference == null ? new Target.Run(history.latestRun()) : history.resolve(reference);
    int limit = all ? Integer.MAX_VALUE : LIMIT;
    if (target instanceof Target.Run run) {
      showRun(history.run(run.number()), history.roots(run.number(), limit));
      return;
    }
    Optional<Address> address = history.computationOf(target);
    if (target instanceof Target.Content content) {
      ContentText.show(store.contents(), content.ref(), json, limit, out);
    } else if (address.isPresent()) {
      showComputation(store, history, history.computation(address.get(), limit), limit);
    } else {
      showValue(
          new ComputationText(store.contents(), history, limit),
          target,
          history.valueOf(target),
          limit);
    }
  }

  private void showRun(RunSummary run, List<ComputationSummary> roots) throws IOException {
    if (json) {
      Map<String, @Nullable Object> object = JsonOutput.object("kind", "run");
      object.putAll(HistoryJson.of(run));
      object.put("roots", roots.stream().map(HistoryJson::of).toList());
      JsonOutput.print(object, out);
      return;
    }
    LogCommand.print(List.of(run), out);
    line("");
    line(
        roots.size() == LIMIT && !all
            ? "the latest " + LIMIT + " roots; --all shows any before them:"
            : "roots:");
    TextTable table = new TextTable("llll");
    for (ComputationSummary root : roots) {
      table.add(root.address(), Text.names(root), root.status(), RewriteText.outcome(root));
    }
    table.print(out, "  ");
  }

  private void showValue(ComputationText text, Target target, Value value, int limit)
      throws IOException {
    if (json) {
      String[] kindAndHash = target.toString().split(":", 2);
      JsonOutput.print(
          JsonOutput.object(
              "kind",
              kindAndHash[0],
              "hash",
              kindAndHash[1],
              "size",
              value.size(),
              "value",
              JsonOutput.ofView(value.view())),
          out);
    } else {
      line(target + (target instanceof Target.Key ? ", whose run is not on record, gave" : ""));
      printResult(text, value, limit, false);
    }
  }

  /** They are with those of the last main reactor that started before it. */
  private static List<RecordedStep> lastSteps(Store store, History history, Address instance) {
    return history.roots(instance.run(), LIMIT).stream()
        .filter(root -> root.reactor() && root.address().id() <= instance.id())
        .reduce((earlier, later) -> later)
        .flatMap(root -> ReactorHistory.find(store, root.address()))
        .map(steps -> steps.lastStepsOf(instance.id(), LIMIT))
        .orElse(List.of());
  }

  private void showComputation(
      Store store, History history, ComputationHistory computation, int limit) throws IOException {
    ComputationSummary summary = computation.summary();
    Optional<Value> result =
        summary.result().isEmpty() ? Optional.empty() : history.read(summary.result().get());
    List<RecordedStep> steps =
        summary.reactor() ? lastSteps(store, history, summary.address()) : List.of();
    if (json) {
      Map<String, @Nullable Object> object = JsonOutput.object("kind", "computation");
      if (summary.reactor()) {
        object.put("steps", steps.stream().map(StepJson::of).toList());
      }
      object.putAll(HistoryJson.of(summary));
      result.ifPresent(value -> object.put("result", JsonOutput.ofView(value.view())));
      object.put("history", computation.rewrites().stream().map(RewriteText::toJson).toList());
      object.put("omitted", computation.omitted());
      JsonOutput.print(object, out);
      return;
    }
    String time = summary.time().isZero() ? "" : " in " + Text.time(summary.time());
    line(Text.name(summary) + ": " + summary.status() + time);
    line("");
    new RewriteText(out::println, computation, limit).print();
    if (!steps.isEmpty()) {
      line("");
      line("its latest steps; 'thunk reactor history' lists them all:");
      steps.forEach(step -> line("  " + step.tag() + " " + step.describe()));
    }
    ComputationText text = new ComputationText(store.contents(), history, limit);
    if (text.commandLine(computation).isPresent()) {
      ComputationHistory origin = originOf(history, computation, limit);
      print(text.of(summary, origin, all ? history.traceOf(origin) : Optional.empty()));
    } else if (result.isPresent() && summary.reactor()) {
      print(text.checkpointOf(result.get().view()));
    } else if (result.isPresent()) {
      printResult(text, result.get(), limit, true);
    }
  }

  /** The computation that had the inputs of one that was cached by its hash as submitted. */
  private static ComputationHistory originOf(
      History history, ComputationHistory cached, int limit) {
    for (RecordedRewrite rewrite : cached.rewrites()) {
      if (rewrite instanceof RecordedRewrite.Recalled recalled && recalled.byShortcut()) {
        try {
          ComputationHistory maker = history.computation(recalled.maker(), limit);
          // A result that was imported names a run of another store.
          return maker.summary().key().equals(cached.summary().key()) ? maker : cached;
        } catch (HistoryException notOnRecord) {
          return cached;
        }
      }
    }
    return cached;
  }

  private void printResult(ComputationText text, Value result, int limit, boolean apart) {
    List<ComputationText.Section> outputs = text.outputsOf(result.view());
    print(outputs);
    if (outputs.isEmpty()) {
      if (apart) {
        line("");
      }
      new ValueText(out::println, limit).print("", result.view());
    }
  }

  private void print(List<ComputationText.Section> sections) {
    for (ComputationText.Section section : sections) {
      line("");
      line(section.title() + ":");
      section.lines().forEach(each -> line("  " + each));
    }
  }
}
