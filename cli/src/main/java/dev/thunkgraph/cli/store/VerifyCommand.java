package dev.thunkgraph.cli.store;

import dev.thunkgraph.cli.shared.ExitCode;
import dev.thunkgraph.cli.shared.JsonOutput;
import dev.thunkgraph.cli.shared.Text;
import dev.thunkgraph.store.Store;
import dev.thunkgraph.store.Verification;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code thunk verify}: checks the store, and can repair it. */
@Command(
    name = "verify",
    description = "Check every record and every hash in the store.",
    footerHeading = "Examples:%n",
    footer = {
      "  thunk verify             changes nothing, and works during a run",
      "  thunk verify --repair    keeps all that is whole, and drops the rest"
    })
public final class VerifyCommand extends WritingCommand {
  @Option(
      names = "--repair",
      description = "Rebuild lost bookkeeping; drop what is damaged, and the results that need it.")
  private boolean repair;

  @Override
  public int run() throws IOException {
    Verification found = repair ? Store.repair(store(), this::announce) : verify();
    if (json) {
      JsonOutput.print(toJson(found), out);
    } else {
      print(found);
    }
    return found.isSound() ? ExitCode.DONE : ExitCode.FAILED;
  }

  private Verification verify() {
    try (Store store = Store.openReadOnly(store())) {
      return store.upkeep().verify();
    }
  }

  private void print(Verification found) {
    for (Verification.Problem problem : found.problems()) {
      String cure = problem.isOfFile() ? "; all that is whole is kept" : "; dropped";
      out.println(
          Text.clean(problem.subject() + " " + problem.fault() + (problem.repaired() ? cure : "")));
    }
    String outcome = found.found() == 0 ? "all sound" : Text.count(found.found(), "problem");
    if (found.found() > 0) {
      outcome +=
          repair
              ? ", " + found.repaired() + " repaired"
              : "; 'thunk verify --repair' keeps all that is whole";
    }
    if (found.incomplete() > 0) {
      outcome +=
          "; the content of "
              + Text.count(found.incomplete(), "reduction")
              + " is not here, and is fetched or made again when needed";
    }
    out.println(
        "checked "
            + Text.count(found.objects(), "object")
            + " ("
            + Text.size(found.bytes())
            + "), "
            + Text.count(found.reductions(), "reduction")
            + ", "
            + Text.count(found.runs(), "run")
            + " and "
            + Text.count(found.pins(), "pin")
            + ": "
            + outcome);
  }

  private static Object toJson(Verification found) {
    return JsonOutput.object(
        "sound",
        found.isSound(),
        "objects",
        found.objects(),
        "bytes",
        found.bytes(),
        "reductions",
        found.reductions(),
        "runs",
        found.runs(),
        "pins",
        found.pins(),
        "incomplete",
        found.incomplete(),
        "found",
        found.found(),
        "repaired",
        found.repaired(),
        "problems",
        found.problems().stream()
            .map(
                each ->
                    JsonOutput.object(
                        "subject",
                        each.subject(),
                        "fault",
                        each.fault(),
                        "repaired",
                        each.repaired()))
            .toList());
  }
}
