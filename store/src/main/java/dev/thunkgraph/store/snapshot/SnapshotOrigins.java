package dev.thunkgraph.store.snapshot;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Tree;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Remembers from which folder this process took each snapshot. A tree has no file times, so a
 * command that decides by them, such as make, looks them up in that folder.
 */
public final class SnapshotOrigins {
  private static final int MOST = 10_000;
  private static final Map<Hash, Path> FOLDERS = new LinkedHashMap<>();

  private SnapshotOrigins() {}

  public static synchronized Tree note(Path path, Tree tree) {
    Path place = path.toAbsolutePath();
    FOLDERS.remove(tree.hash());
    FOLDERS.put(tree.hash(), Files.isDirectory(place) ? place : place.resolveSibling(""));
    if (FOLDERS.size() > MOST) {
      FOLDERS.remove(FOLDERS.keySet().iterator().next());
    }
    return tree;
  }

  /** The folder that each tree was last taken from, in the order in which that happened. */
  public static synchronized Map<Hash, Path> folders() {
    return new LinkedHashMap<>(FOLDERS);
  }
}
