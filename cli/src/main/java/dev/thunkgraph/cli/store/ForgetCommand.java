package dev.thunkgraph.cli.store;

import dev.thunkgraph.cli.shared.ExitCode;
import dev.thunkgraph.cli.shared.JsonOutput;
import dev.thunkgraph.cli.shared.Text;
import dev.thunkgraph.graph.history.History;
import dev.thunkgraph.store.Store;
import java.io.IOException;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code thunk forget}: drops stored results, so that their work runs again. */
@Command(
    name = "forget",
    description = "Drop the results of a thunk or an operator, so that it runs again.",
    footerHeading = "Examples:%n",
    footer = {
      "  thunk forget main.o      the latest thunk of that name",
      "  thunk forget 'fib(9)'    a thunk as it prints",
      "  thunk forget fib         every result of that operator"
    })
public final class ForgetCommand extends WritingCommand {
  @Parameters(paramLabel = "REF", description = "A name, an operator, an id or a thunk's hash.")
  private String reference = "";

  @Override
  public int run() throws IOException {
    try (Store store = openExisting()) {
      int dropped = orUsageError(() -> new History(store).forget(reference));
      if (json) {
        JsonOutput.print(Map.of("dropped", dropped), out);
      } else {
        out.println("dropped " + Text.count(dropped, "reduction"));
      }
    }
    return ExitCode.DONE;
  }
}
