package dev.thunkgraph.cli.store;

import dev.thunkgraph.cli.shared.JsonOutput;
import dev.thunkgraph.cli.shared.ReadingCommand;
import dev.thunkgraph.graph.history.History;
import dev.thunkgraph.store.Store;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code thunk get}: writes a stored tree or blob out as a folder or file. */
@Command(
    name = "get",
    description = "Write a tree out as a folder, or a blob as a file. Nothing is written over.",
    footerHeading = "Examples:%n",
    footer = {
      "  thunk get 4e1f09 copy                the tree whose hash starts so",
      "  thunk get 3:app old                  the outputs that app had in run 3",
      "  thunk get site public --path html    one folder of them"
    })
public final class GetCommand extends ReadingCommand {
  @Parameters(index = "0", paramLabel = "REF", description = "A hash or its prefix, or a name.")
  private String reference = "";

  @Parameters(
      index = "1",
      paramLabel = "DIR",
      description = "A new or empty folder; for a blob, a new file.")
  private Path place = Path.of("");

  @Option(
      names = "--path",
      paramLabel = "PATH",
      description = "Only this file or folder within it.")
  private @Nullable String path;

  @Override
  public void inspect(Store store, History history) throws IOException {
    store.contents().checkoutEntry(ContentLookup.find(store, history, reference, path), place);
    if (json) {
      JsonOutput.print(Map.of("path", place), out);
    }
  }
}
