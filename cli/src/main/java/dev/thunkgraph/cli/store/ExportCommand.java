package dev.thunkgraph.cli.store;

import dev.thunkgraph.cli.shared.JsonOutput;
import dev.thunkgraph.cli.shared.ReadingCommand;
import dev.thunkgraph.cli.shared.Text;
import dev.thunkgraph.cli.shared.UsageException;
import dev.thunkgraph.graph.history.History;
import dev.thunkgraph.graph.memo.ForgetMarks;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.store.Bundle;
import dev.thunkgraph.store.BundleWriter;
import dev.thunkgraph.store.Item;
import dev.thunkgraph.store.Store;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code thunk export}: writes results and content to a bundle file. */
@Command(
    name = "export",
    description = "Write a graph's results, or a blob or tree, to one file for 'thunk import'.",
    customSynopsis = "thunk export [-h] [--json] [--store=DIR] (REF | --all) FILE",
    footerHeading = "Examples:%n",
    footer = {
      "  thunk export app app.bundle     app, and every result that went into it",
      "  thunk export 7 ci.bundle        the whole graph of run 7",
      "  thunk export --all ci.bundle    every result in the store"
    })
public final class ExportCommand extends ReadingCommand {
  @Parameters(
      arity = "1..2",
      paramLabel = "REF FILE",
      hideParamSyntax = true,
      description = "A hash or its prefix, a name or a run; then the file, which is replaced.")
  private List<String> arguments = new ArrayList<>();

  @Option(names = "--all", description = "Every result in the store, in place of REF.")
  private boolean all;

  @Override
  public void inspect(Store store, History history) throws IOException {
    if (arguments.size() != (all ? 1 : 2)) {
      throw new UsageException("give what to export and a file, or --all and a file");
    }
    Path file = Path.of(arguments.get(arguments.size() - 1));
    Bundle.Summary written =
        all ? exportAll(store, file) : history.export(history.resolve(arguments.get(0)), file);
    if (json) {
      JsonOutput.print(toJson(written), out);
    } else {
      line("wrote " + counts(written) + " to " + file + " (" + Text.size(written.size()) + ")");
    }
    if (written.leftOut() > 0) {
      err.println(
          "thunk: left out "
              + Text.count(written.leftOut(), "reduction")
              + " whose content, or the record of a race beneath, is not in the store");
    }
  }

  private static Bundle.Summary exportAll(Store store, Path file) {
    try (BundleWriter bundle = new BundleWriter(store, file)) {
      ForgetMarks marks = ForgetMarks.read(store);
      bundle.addMadeBy((run, computation) -> !marks.isUnrecorded(run));
      return bundle.finish();
    }
  }

  static String counts(Bundle.Summary bundle) {
    return Text.count(bundle.reductions(), "reduction")
        + " and "
        + Text.count(bundle.objects(), "object");
  }

  /** {@code content} lists the blobs and trees of the result. */
  static Object toJson(Bundle.Summary bundle) {
    return JsonOutput.object(
        "reductions",
        bundle.reductions(),
        "leftOut",
        bundle.leftOut(),
        "objects",
        bundle.objects(),
        "bytes",
        bundle.size(),
        "content",
        contentOf(bundle));
  }

  static List<Item> contentOf(Bundle.Summary bundle) {
    return bundle.result().map(Value::refs).orElse(List.of()).stream()
        .map(Item::of)
        .distinct()
        .toList();
  }
}
