package dev.thunkgraph.strategies.scheduler;

import dev.thunkgraph.graph.Content;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Ref;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.store.MissingContentException;
import dev.thunkgraph.store.Store;
import dev.thunkgraph.store.cache.SharedCache;
import dev.thunkgraph.store.files.Lease;
import dev.thunkgraph.store.files.Removal;
import dev.thunkgraph.store.keptfolders.KeptFolder;
import dev.thunkgraph.strategies.remote.Remote;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/** The content of a store in this process. */
public final class StoreContent implements Content, AutoCloseable {
  private static final FileAttribute<?> PRIVATE =
      PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------"));

  private final Store store;
  private final @Nullable SharedCache cache;
  private @Nullable Lease lease;
  private @Nullable Path scratch;
  private volatile Remote.@Nullable Link link;

  /** Content that the store lacks is fetched from any {@code cache} when it is read. */
  public StoreContent(Store store, @Nullable SharedCache cache) {
    this.store = store;
    this.cache = cache;
  }

  /** Has content that the store lacks fetched when it is read. */
  public void setLink(Remote.Link link) {
    this.link = link;
  }

  private void fetch(Ref ref, boolean whole) {
    Remote.Link elsewhere = link;
    if (elsewhere != null) {
      elsewhere.fetch(List.of(ref), whole);
    }
    if (cache != null) {
      cache.fetch(List.of(ref), whole);
    }
  }

  @Override
  public Digest digest() {
    return store.digest();
  }

  @Override
  public Blob put(byte[] bytes) {
    return store.contents().put(bytes);
  }

  @Override
  public Blob put(InputStream bytes) {
    return store.contents().put(bytes);
  }

  @Override
  public Blob put(Path file) {
    return store.contents().put(file);
  }

  @Override
  public TreeEntry capture(Path path) {
    return store.capture(path);
  }

  @Override
  public Tree putTree(Map<String, ? extends TreeEntry> entries) {
    return store.contents().putTree(entries);
  }

  @Override
  public InputStream open(Blob blob) {
    fetch(blob, true);
    return store.contents().open(blob);
  }

  @Override
  public byte[] read(Blob blob) {
    fetch(blob, true);
    return store.contents().read(blob);
  }

  @Override
  public SortedMap<String, TreeEntry> list(Tree tree) {
    try {
      return store.contents().list(tree);
    } catch (MissingContentException absent) {
      fetch(tree, false);
      return store.contents().list(tree);
    }
  }

  @Override
  public void copy(Blob blob, Path file) {
    fetch(blob, true);
    store.contents().copy(blob, file);
  }

  @Override
  public void checkout(TreeEntry entry, Path path) {
    if (entry instanceof Tree tree) {
      fetch(tree, true);
    } else if (entry instanceof TreeEntry.File file) {
      fetch(file.blob(), true);
    }
    store.contents().checkoutEntry(entry, path);
  }

  @Override
  public KeptFolder borrow(Tree tree) {
    return store.borrow(tree, () -> fetch(tree, true));
  }

  @Override
  public synchronized Path scratch() {
    if (scratch == null) {
      try {
        Path all = store.folder().map(folder -> folder.resolve("scratch")).orElse(null);
        if (all == null) {
          scratch = Files.createTempDirectory("thunkgraph");
        } else {
          Set<String> unused = Lease.prune(all);
          Lease own = lease != null ? lease : Lease.take(all);
          lease = own;
          scratch = Files.createDirectory(own.folder, PRIVATE);
        }
      } catch (IOException e) {
        throw new UncheckedIOException("cannot make a folder for temporary files", e);
      }
    }
    return scratch;
  }

  @Override
  public synchronized void close() {
    if (lease != null) {
      lease.close();
      lease = null;
    } else if (scratch != null) {
      Removal.discard(scratch);
    }
  }
}
