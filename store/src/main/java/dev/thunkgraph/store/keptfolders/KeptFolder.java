package dev.thunkgraph.store.keptfolders;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.store.content.ContentStore;
import dev.thunkgraph.store.errors.StoreErrors;
import dev.thunkgraph.store.files.Removal;
import java.io.IOException;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A tree that the store has written out as {@link dev.thunkgraph.store.Contents#checkout} does, and
 * lends to readers. They share it, so they must not write to it. The store changes nothing in it
 * while it is lent.
 */
public final class KeptFolder {
  static final String INDEX = "index";

  private final KeptFolders owner;
  private final ContentStore contents;

  /** Holds the tree and its index. */
  final Path home;

  final Hash tree;

  /** Null until the size is known. */
  volatile @Nullable FolderIndex index;

  /** Whether it must never be lent again. Its untouched parts can still be moved into another. */
  volatile boolean invalid;

  /** Whether this process has written it, or found it intact. */
  volatile boolean ready;

  /** Guarded by the owner. */
  int borrowers;

  /** Keeps other processes away while it is lent or being removed. Guarded by the owner. */
  @Nullable FileLock lock;

  private @Nullable FolderStamps stamps;

  KeptFolder(KeptFolders owner, ContentStore contents, Path home, Hash tree) {
    this.owner = owner;
    this.contents = contents;
    this.home = home;
    this.tree = tree;
  }

  /** The absolute path of the tree's root. */
  public Path path() {
    return home.resolve("tree");
  }

  /** The root and every folder beneath it. */
  public List<Path> folders() {
    return outline().folders.stream().map(folder -> path().resolve(folder.path)).toList();
  }

  /**
   * Looks at every entry, to tell whether none has been touched since it was written. A change that
   * was undone counts too. After a no, the next borrower gets a mended folder.
   */
  public boolean isIntact() {
    if (!invalid && !check().mark(outline())) {
      invalid = true;
    }
    return !invalid;
  }

  /** Gives it back. Call this once for each time that it was borrowed. */
  public void release() {
    owner.release(this);
  }

  /** Writes or checks it for its first borrower, while others wait. False if it is invalid. */
  synchronized boolean prepare(Runnable fetch) {
    if (ready) {
      invalid |= check().untouched(new Tree(tree), path()) == null;
    } else if (!invalid) {
      try {
        fetch.run();
        if (index == null) {
          write();
          ready = true;
        } else if (isIntact()) {
          // The next process takes the order of use from this.
          home.resolve(INDEX).toFile().setLastModified(System.currentTimeMillis());
          ready = true;
        }
      } finally {
        invalid |= !ready;
      }
    }
    return !invalid;
  }

  long bytes() {
    FolderIndex known = index;
    return known == null ? 0 : known.bytes();
  }

  private void write() {
    ExpandedTree outline = outline();
    FolderIndex planned = new FolderIndex(tree, outline.bytes(), outline.sketch());
    KeptFolder earlier = owner.takeNearest(planned);
    try {
      index = planned;
      owner.makeRoom();
      Files.createDirectories(home);
      // Nobody else can remove the files of a checkout, and this tells them so.
      home.toFile().setWritable(false, false);
      home.toFile().setWritable(true, true);
      new FolderWriter(contents, path(), earlier == null ? null : earlier.check()).write(outline);
      stamps = outline.stamps();
      planned.write(home.resolve(INDEX), Objects.requireNonNull(stamps));
    } catch (IOException e) {
      throw StoreErrors.cannot("write " + home, e);
    } finally {
      if (stamps == null) {
        index = null;
      }
      if (earlier != null) {
        earlier.remove();
      }
    }
  }

  /** The index goes first, so that the next process finishes a removal that was cut short. */
  void remove() {
    Removal.discard(home.resolve(INDEX));
    Removal.discard(home);
    owner.unlock(this);
  }

  private ExpandedTree outline() {
    return new ExpandedTree(contents, new Tree(tree));
  }

  private FolderCheck check() {
    return new FolderCheck(path(), stamps());
  }

  private synchronized FolderStamps stamps() {
    if (stamps == null) {
      stamps = FolderIndex.readStamps(home.resolve(INDEX));
    }
    return stamps;
  }
}
