package dev.thunkgraph.cli;

import dev.thunkgraph.store.Collected;
import dev.thunkgraph.store.Store;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "gc",
    description = "Give disk space back. What is pinned, or was stored with put, always stays.",
    footerHeading = "Examples:%n",
    footer = {
      "  thunk gc                   drops no result, only content that nothing needs",
      "  thunk gc --max-size 5G     also the least recently used results, down to 5 GiB",
      "  thunk gc --keep-runs 10    also the records and sources of earlier runs"
    })
final class GcCommand extends WritingCommand {
  @Option(
      names = "--max-size",
      paramLabel = "SIZE",
      converter = Size.class,
      description = "Drop the least recently used until the store takes at most SIZE.")
  private long maxSize = Long.MAX_VALUE;

  @Option(
      names = "--keep-runs",
      paramLabel = "N",
      description = "Keep the records of only the latest N runs.")
  private int keptRuns = Integer.MAX_VALUE;

  @Override
  int run() throws IOException {
    InspectingCommand.atLeast(0, keptRuns, "--keep-runs");
    Collected done;
    try (Store store = openForUpkeep()) {
      done = store.upkeep().collect(maxSize, keptRuns);
    }
    if (json) {
      Json.print(
          HistoryJson.object(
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
