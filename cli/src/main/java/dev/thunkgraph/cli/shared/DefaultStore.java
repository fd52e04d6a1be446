package dev.thunkgraph.cli.shared;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.store.Store;
import dev.thunkgraph.store.files.UserCache;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Objects;

/**
 * Finds the store when neither {@code --store} nor {@code THUNK_STORE} names one. A {@code .thunk}
 * in the working folder comes first. Otherwise a run uses the one beside its graph file, and the
 * other subcommands use that of the latest run from this folder, which a link in the user's cache
 * remembers.
 */
public final class DefaultStore {
  private static final Path HERE = Path.of(".thunk");

  private DefaultStore() {}

  /** For a subcommand that has no graph file. */
  static Path find() {
    if (Files.exists(HERE, LinkOption.NOFOLLOW_LINKS)) {
      return HERE;
    }
    try {
      Path latest = Files.readSymbolicLink(link());
      return Store.exists(latest) ? latest : HERE;
    } catch (IOException none) {
      return HERE;
    }
  }

  /** For a run of a graph file, or of a folder that has one. */
  public static Path besideGraph(Path graph) {
    if (Files.exists(HERE, LinkOption.NOFOLLOW_LINKS) || !Files.exists(graph)) {
      return HERE;
    }
    Path store = HERE;
    try {
      Path folder = Files.isDirectory(graph) ? graph : graph.toAbsolutePath().getParent();
      folder = Objects.requireNonNull(folder).toRealPath();
      Path beside = folder.resolve(HERE);
      if (!Files.isSameFile(folder, Path.of("."))
          && Files.isWritable(Files.exists(beside) ? beside : folder)) {
        store = beside;
      }
      remember(store);
    } catch (IOException e) {
      // The run reports a graph that it cannot read, and needs no link.
    }
    return store;
  }

  private static void remember(Path store) throws IOException {
    Path link = link();
    if (Files.isSymbolicLink(link) && Files.readSymbolicLink(link).equals(store)) {
      return;
    }
    Files.deleteIfExists(link);
    if (!store.equals(HERE)) {
      Files.createDirectories(link.getParent());
      Files.createSymbolicLink(link, store);
    }
  }

  private static Path link() throws IOException {
    Hash folder = Digest.SHA256.hash(Path.of("").toAbsolutePath().toString().getBytes(UTF_8));
    return UserCache.folder().resolve("stores").resolve(folder.toString());
  }
}
