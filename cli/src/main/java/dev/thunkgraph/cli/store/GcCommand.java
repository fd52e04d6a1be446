package dev.thunkgraph.cli.store;

import dev.thunkgraph.cli.shared.ExitCode;
import dev.thunkgraph.cli.shared.JsonOutput;
import dev.thunkgraph.cli.shared.SizeConverter;
import dev.thunkgraph.cli.shared.Text;
import dev.thunkgraph.store.Collected;
import dev.thunkgraph.store.Store;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code thunk gc}: collects the store's garbage, or shrinks it to a size. */
@Command(
    name = "gc",
    description = "Give disk space back. What is pinned, or was stored with put, always stays.",
    footerHeading = "Examples:%n",
    footer = {
      "  thunk gc                   drops no result, only content that nothing needs",
      "  thunk gc --max-size 5G     also the least recently used results, down to 5 GiB",
      "  thunk gc --keep-runs 10    also the records and sources of earlier runs"
    })
public final class GcCommand extends WritingCommand {
  @Option(
      names = "--max-size",
      paramLabel = "SIZE",
      converter = SizeConverter.class,
      description = "Drop the least recently used until the store takes at most SIZE.")
  private long maxSize = Long.MAX_VALUE;

  @Option(
      names = "--keep-runs",
      paramLabel = "N",
      description = "Keep the records of only the latest N runs.")
  private int keptRuns = Integer.MAX_VALUE;

  @Override
  public int run() throws IOException {
    atLeast(0, keptRuns, "--keep-runs");
    Collected done;
    try (Store store = openForUpkeep()) {
      done = store.upkeep().collect(maxSize, keptRuns);
    }
    if (json) {
      JsonOutput.print(
          JsonOutput.object(
              "bytesBefore",
              done.sizeBefore(),
              "bytesAfter",
              done.sizeAfter(),
              "pinnedBytes",
              done.pinned(),
              "reductions",
              done.reductions(),
              "objects",
              done.objects(),
              "runs",
              done.runs()),
          out);
    } else {
      out.println(
          "dropped "
              + Text.count(done.reductions(), "reduction")
              + ", "
              + Text.count(done.objects(), "object")
              + " and "
              + Text.count(done.runs(), "run")
              + "; the store went from "
              + Text.size(done.sizeBefore())
              + " to "
              + Text.size(done.sizeAfter()));
    }
    if (done.sizeAfter() > maxSize && done.pinned() > 0) {
      err.println(
          "thunk: that is over "
              + Text.size(maxSize)
              + ", and "
              + Text.size(done.pinned())
              + " is pinned: see 'thunk pin'");
    }
    return ExitCode.DONE;
  }
}
