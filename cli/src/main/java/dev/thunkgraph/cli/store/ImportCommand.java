package dev.thunkgraph.cli.store;

import dev.thunkgraph.cli.shared.ExitCode;
import dev.thunkgraph.cli.shared.JsonOutput;
import dev.thunkgraph.cli.shared.Text;
import dev.thunkgraph.cli.shared.ValueText;
import dev.thunkgraph.store.Bundle;
import dev.thunkgraph.store.Store;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code thunk import}: checks a bundle file, and adds it to the store. */
@Command(
    name = "import",
    description = "Check a file from 'thunk export', and add its content to the store.",
    footerHeading = "Examples:%n",
    footer = {
      "  thunk import app.bundle            its blobs and trees, which their hashes prove",
      "  thunk import ci.bundle --trust     also its results, so that they need not run here"
    })
public final class ImportCommand extends WritingCommand {
  private static final int WIDTH = 400;

  @Parameters(paramLabel = "FILE", description = "The bundle.")
  private Path file = Path.of("");

  @Option(
      names = "--trust",
      description =
          "Take its reductions too. Nothing can prove them, so trust only your own or a colleague's.")
  private boolean trust;

  @Override
  public int run() throws IOException {
    Bundle.Summary taken;

    try (Bundle bundle = Bundle.open(file);
        Store store = open(Optional.of(bundle.summary().digest()))) {
      taken = bundle.importInto(store, trust);
    }
    if (json) {
      JsonOutput.print(ExportCommand.toJson(taken), out);
    } else {
      out.println("added " + ExportCommand.counts(taken));
      taken
          .result()
          .ifPresent(value -> out.println("result: " + Text.clean(ValueText.brief(value, WIDTH))));
    }
    if (taken.leftOut() > 0) {
      err.println(
          "thunk: left out "
              + Text.count(taken.leftOut(), "reduction")
              + (trust
                  ? ", as a race went another way in this store"
                  : ", which --trust would take"));
    }
    return ExitCode.DONE;
  }
}
