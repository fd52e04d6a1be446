package dev.thunkgraph.cli.store;

import dev.thunkgraph.cli.shared.ExitCode;
import dev.thunkgraph.cli.shared.JsonOutput;
import dev.thunkgraph.graph.history.History;
import dev.thunkgraph.graph.history.Target;
import dev.thunkgraph.hashing.Ref;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.store.Item;
import dev.thunkgraph.store.Store;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code thunk put}: stores a file or folder, and pins it. */
@Command(
    name = "put",
    description = "Store a file as a blob or a folder as a tree, pin it, and print its hash.",
    footerHeading = "Examples:%n",
    footer = {
      "  thunk put data.csv                 prints what sha256sum would",
      "  thunk put corpus/ --name corpus    replaces what was pinned as corpus",
      "  make-data | thunk put -            from standard input"
    })
public final class PutCommand extends WritingCommand {
  @Parameters(paramLabel = "PATH", description = "A file, a folder, or - for standard input.")
  private Path path = Path.of("");

  @Option(names = "--name", description = "The pin's name (default: its kind and hash).")
  private @Nullable String name;

  @Override
  public int run() throws IOException {
    Path source = path.toString().equals("-") ? null : path.toRealPath();
    try (Store store = open(Optional.empty())) {
      Ref ref =
          source == null
              ? store.contents().put(standardInput())
              : contentOf(store.snapshotEntry(source));
      Item item = Item.of(ref);
      String pin = name != null ? name : item.toString();
      Item unused = orUsageError(() -> new History(store).pin(pin, new Target.Content(ref)));
      if (json) {
        JsonOutput.print(PinCommand.toJson(pin, item), out);
      } else {
        out.println(ref.hash());
      }
    }
    return ExitCode.DONE;
  }

  /** Unlike {@code System.in}, it gives way to an interrupt. */
  private static InputStream standardInput() {
    return Channels.newInputStream(new FileInputStream(FileDescriptor.in).getChannel());
  }

  private static Ref contentOf(TreeEntry entry) {
    return entry instanceof TreeEntry.File file ? file.blob() : (Tree) entry;
  }
}
