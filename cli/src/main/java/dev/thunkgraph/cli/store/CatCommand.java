package dev.thunkgraph.cli.store;

import dev.thunkgraph.cli.shared.ReadingCommand;
import dev.thunkgraph.graph.history.History;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.store.Store;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.Base64;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code thunk cat}: writes a stored file to standard output. */
@Command(
    name = "cat",
    description = "Write a blob, or a file of a tree or result, to standard output.",
    footerHeading = "Examples:%n",
    footer = {
      "  thunk cat 9f86d081             the blob whose hash starts so",
      "  thunk cat report all.csv       one output of the thunk named report"
    })
public final class CatCommand extends ReadingCommand {
  /** A multiple of 3, so that pieces of Base64 can be joined. */
  private static final int BUFFER_SIZE = 3 << 16;

  @Parameters(index = "0", paramLabel = "REF", description = "A hash or its prefix, or a name.")
  private String reference = "";

  @Parameters(index = "1", arity = "0..1", paramLabel = "PATH", description = "A path within it.")
  private @Nullable String path;

  @Override
  public void inspect(Store store, History history) throws IOException {
    TreeEntry entry = ContentLookup.find(store, history, reference, path);
    Blob blob = ContentLookup.onlyFile(store, entry, path != null ? path : reference);
    try (InputStream in = store.contents().open(blob)) {
      if (json) {
        out.print("{\"hash\":\"" + blob.hash() + "\",\"size\":" + blob.size() + ",\"base64\":\"");
      }
      byte[] buffer = new byte[BUFFER_SIZE];
      for (int count; (count = in.readNBytes(buffer, 0, buffer.length)) > 0; ) {
        byte[] bytes = json ? Base64.getEncoder().encode(Arrays.copyOf(buffer, count)) : buffer;
        out.write(bytes, 0, json ? bytes.length : count);
        if (out.checkError() || Thread.currentThread().isInterrupted()) {
          throw new IOException("cannot write all of " + blob + " to standard output");
        }
      }
    }
    if (json) {
      out.println("\"}");
    }
  }
}
