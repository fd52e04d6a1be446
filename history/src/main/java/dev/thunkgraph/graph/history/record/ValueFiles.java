package dev.thunkgraph.graph.history.record;

import dev.thunkgraph.hashing.MalformedDataException;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.store.Contents;
import dev.thunkgraph.store.MissingContentException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads the {@code .value} files of a tree, each of which holds one encoded value. Snapshots of
 * reactors have them.
 */
public final class ValueFiles {
  /** What their names end with. */
  public static final String SUFFIX = ".value";

  private static final long LARGEST = 16 << 20;

  private ValueFiles() {}

  /** The {@link Value#view} of such a file; empty for null, another file or one too large. */
  public static Optional<Object> view(Contents contents, String name, @Nullable TreeEntry entry) {
    if (!name.endsWith(SUFFIX)
        || !(entry instanceof TreeEntry.File file)
        || file.blob().size() > LARGEST) {
      return Optional.empty();
    }
    try {
      return Optional.ofNullable(Value.fromBytes(contents.read(file.blob())).view());
    } catch (MalformedDataException | MissingContentException noValue) {
      return Optional.empty();
    }
  }
}
