package dev.thunkgraph.cli.inspect;

import dev.thunkgraph.cli.shared.JsonOutput;
import dev.thunkgraph.cli.shared.ReadingCommand;
import dev.thunkgraph.cli.shared.Text;
import dev.thunkgraph.graph.history.ComputationSummary;
import dev.thunkgraph.graph.history.Explanation;
import dev.thunkgraph.graph.history.History;
import dev.thunkgraph.store.Store;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code thunk why}: explains why something ran again. */
@Command(
    name = "why",
    description = "Say why something ran again: the path from it to what changed.",
    footerHeading = "Examples:%n",
    footer = {
      "  thunk why                   the causes of all that ran in the latest run",
      "  thunk why app               why app ran, in the latest run that has it",
      "  thunk why 7:app --since 2   why it ran in run 7, compared with run 2"
    })
public final class WhyCommand extends ReadingCommand {
  @Parameters(
      arity = "0..1",
      paramLabel = "NAME",
      description = "A label, an operator, a thunk's hash, RUN:ID or RUN:NAME (default: all).")
  private @Nullable String name;

  @Option(names = "--run", paramLabel = "RUN", description = "The run to ask about.")
  private @Nullable Long run;

  @Option(
      names = "--since",
      paramLabel = "RUN",
      description = "The run to compare with (default: the nearest earlier one that has it).")
  private @Nullable Long since;

  @Override
  public void inspect(Store store, History history) throws IOException {
    Explanation why = history.why(Optional.ofNullable(name), optional(run), optional(since));
    if (json) {
      JsonOutput.print(toJson(why), out);
    } else if (why.ran() == 0) {
      printNotRun(why);
    } else {
      printCauses(why);
      if (why.partial()) {
        err.println(
            "thunk: some of the earlier work is on no record at hand, so a cause may lie deeper");
      }
    }
  }

  private static OptionalLong optional(@Nullable Long number) {
    return number == null ? OptionalLong.empty() : OptionalLong.of(number);
  }

  private void printNotRun(Explanation why) {
    if (name == null) {
      line("nothing ran in run " + why.run());
      return;
    }
    ComputationSummary subject = why.subjects().get(0);
    String state =
        why.blocker()
            .map(failed -> "it needs " + Text.name(failed) + ", which failed")
            .orElse("it is " + subject.status());
    line(name + " did not run in run " + why.run() + ": " + state);
    why.maker()
        .ifPresent(
            maker ->
                line(
                    "its value was made by "
                        + maker
                        + ", which 'thunk why "
                        + maker
                        + "' explains"));
  }

  private void printCauses(Explanation why) {
    String who = why.ran() == 1 ? Text.names(why.subjects().get(0)) : why.ran() + " computations";
    String baseline = "";
    if (why.baseline().isPresent()) {
      long other = why.baseline().getAsLong();
      baseline = other == why.run() ? ". Since the root before:" : ". Since run " + other + ":";
    }
    line(who + " ran in run " + why.run() + baseline);
    for (Explanation.Cause cause : why.causes()) {
      line("");
      String indent = "";
      List<ComputationSummary> path = cause.path();
      for (int i = 0; i < path.size(); i++) {
        if (cause.skipped() > 0 && i == path.size() / 2) {
          line(indent + "... " + cause.skipped() + " more");
        }
        boolean isOlder =
            i == 0 && cause.since().isPresent() && !cause.since().equals(why.baseline());
        line(
            indent
                + (i == 0 ? "" : "needs ")
                + Text.name(path.get(i))
                + (isOlder ? ", since run " + cause.since().getAsLong() : ""));
        indent += "  ";
      }
      for (String sentence : ChangeText.lines(cause.reason(), cause.changes(), why.partial())) {
        line(indent + sentence);
      }
      if (cause.alike() > 0) {
        line(indent + "and the same in " + cause.alike() + " more");
      }
    }
    if (why.unlisted() > 0) {
      line("");
      line("and differences in " + Text.count(why.unlisted(), "more place") + ", not listed");
    }
  }

  private static Object toJson(Explanation why) {
    List<Object> causes = new ArrayList<>();
    for (Explanation.Cause cause : why.causes()) {
      causes.add(
          JsonOutput.object(
              "reason",
              Text.word(cause.reason()),
              "since",
              cause.since().stream().boxed().findFirst(),
              "path",
              cause.path().stream().map(HistoryJson::of).toList(),
              "skipped",
              cause.skipped(),
              "changes",
              HistoryJson.of(cause.changes()),
              "alike",
              cause.alike()));
    }
    return JsonOutput.object(
        "run",
        why.run(),
        "subjects",
        why.subjects().stream().map(HistoryJson::of).toList(),
        "ran",
        why.ran(),
        "since",
        why.baseline().stream().boxed().findFirst(),
        "maker",
        why.maker(),
        "blocker",
        why.blocker().map(HistoryJson::of),
        "causes",
        causes,
        "unlisted",
        why.unlisted(),
        "partial",
        why.partial());
  }
}
