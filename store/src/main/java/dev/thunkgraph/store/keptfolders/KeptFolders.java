package dev.thunkgraph.store.keptfolders;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.store.content.ContentStore;
import dev.thunkgraph.store.errors.StoreErrors;
import dev.thunkgraph.store.files.LockFile;
import dev.thunkgraph.store.files.Removal;
import java.io.File;
import java.io.IOException;
import java.lang.ref.Reference;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The cache of {@link KeptFolder}s: it lends them, evicts the least recently used, and keeps the
 * rest for the next process. Its monitor is taken after that of a folder, and is not held while one
 * is written or checked. A process has a folder's lock while it lends, takes apart or removes that
 * folder. So two that want one tree at the same time each get a folder.
 */
public final class KeptFolders {
  private static final String PREFIX = "kept-";
  private static final int MOST_FOLDERS = 256;
  private static final long MOST_BYTES = 10L << 30;
  private static final int SHARE_OF_DISK = 10;

  /** So many that this process has used stay until it ends, since it may well use them again. */
  private static final int WORKING_SET = 64;

  /** Below this, a folder is more likely another input than an earlier version. */
  private static final double LEAST_SIMILARITY = 0.5;

  private final ContentStore contents;
  private final @Nullable Path permanentRoot;
  private volatile long roomUnderCap = Long.MAX_VALUE;
  private @Nullable Path root;
  private @Nullable LockFile locks;
  private boolean closed;

  /** The one that was used longest ago comes first. */
  private final List<KeptFolder> folders = new ArrayList<>();

  /** Trees whose folders this process has used, and then taken apart to make others. */
  private final Set<Hash> reusedForParts = new HashSet<>();

  /** With no {@code permanentRoot}, the folders lie in a temporary one until the store closes. */
  public KeptFolders(ContentStore contents, @Nullable Path permanentRoot) {
    this.contents = contents;
    this.permanentRoot = permanentRoot;
  }

  public KeptFolder borrow(Tree tree, Runnable fetch) {
    while (true) {
      KeptFolder folder = claim(tree.hash());
      boolean lent = false;
      try {
        lent = folder.prepare(fetch);
        if (lent) {
          return folder;
        }
      } finally {
        if (!lent) {
          release(folder);
        }
        Reference.reachabilityFence(tree);
      }
    }
  }

  private synchronized KeptFolder claim(Hash tree) {
    if (closed) {
      throw StoreErrors.closed();
    }
    Path all = open();
    KeptFolder found = null;
    for (int at = folders.size() - 1; at >= 0 && found == null; at--) {
      KeptFolder folder = folders.get(at);
      if (!folder.invalid && folder.tree.equals(tree) && (folder.borrowers > 0 || lock(folder))) {
        found = folder;
      }
    }
    while (found == null) {
      KeptFolder fresh =
          new KeptFolder(this, contents, all.resolve(PREFIX + UUID.randomUUID()), tree);
      found = lock(fresh) ? fresh : null;
    }
    folders.remove(found);
    folders.add(found);
    found.borrowers++;
    return found;
  }

  void release(KeptFolder folder) {
    synchronized (this) {
      if (--folder.borrowers > 0) {
        return;
      }
      if (folder.index != null) {
        unlock(folder);
        return;
      }
      folders.remove(folder);
    }
    folder.remove();
  }

  /** For a folder that is not lent; false if another process has it. */
  private boolean lock(KeptFolder folder) {
    if (locks == null) {
      return true;
    }
    folder.lock = locks.tryLock(folder.home.getFileName().toString());
    return folder.lock != null;
  }

  synchronized void unlock(KeptFolder folder) {
    LockFile.release(folder.lock);
    folder.lock = null;
  }

  /** Hands over the unused folder that is most like a tree, for its parts. */
  synchronized @Nullable KeptFolder takeNearest(FolderIndex wanted) {
    // Two versions that are wanted in turns each get a folder.
    boolean wantedAgain = reusedForParts.contains(wanted.tree());
    KeptFolder nearest = null;
    double best = LEAST_SIMILARITY;
    for (KeptFolder folder : folders) {
      FolderIndex index = folder.index;
      if (index != null && folder.borrowers == 0 && !(wantedAgain && isInWorkingSet(folder))) {
        double similarity = ExpandedTree.similarity(wanted.sketch(), index.sketch());
        if (similarity >= best && lock(folder)) {
          if (nearest != null) {
            unlock(nearest);
          }
          best = similarity;
          nearest = folder;
        }
      }
    }
    if (nearest != null) {
      folders.remove(nearest);
      if (reusedForParts.size() >= MOST_FOLDERS) {
        reusedForParts.clear();
      }
      if (isInWorkingSet(nearest)) {
        reusedForParts.add(nearest.tree);
      }
    }
    return nearest;
  }

  /** Removes the unused folders that are beyond the limits, but for the working set. */
  void makeRoom() {
    trim(room(), WORKING_SET);
  }

  /** Removes all that are unused from the store's folder, and gives the bytes that they took. */
  public long clear() {
    if (permanentRoot == null) {
      return 0;
    }
    synchronized (this) {
      load(open());
    }
    return trim(0, 0);
  }

  /** From now on, those in the store's folder have only what the rest leaves of its cap. */
  public void fitInto(long bytes) {
    if (permanentRoot != null) {
      roomUnderCap = bytes;
      makeRoom();
    }
  }

  /** Leaves the folders within the limits, if they have been looked at. */
  public void close() {
    Path opened;
    synchronized (this) {
      opened = closed ? null : root;
      closed = true;
    }
    if (opened != null && permanentRoot != null) {
      try {
        trim(room(), 0);
      } finally {
        closeLocks();
      }
    } else if (opened != null) {
      Removal.discard(opened);
    }
  }

  private synchronized void closeLocks() {
    folders.forEach(this::unlock);
    Objects.requireNonNull(locks).close();
    folders.clear();
  }

  private synchronized long room() {
    long free = Objects.requireNonNull(open().toFile().getParentFile()).getUsableSpace();
    long kept = folders.stream().mapToLong(KeptFolder::bytes).sum();
    return Math.min(Math.min(MOST_BYTES, roomUnderCap), (free + kept) / SHARE_OF_DISK);
  }

  private long trim(long room, int spared) {
    List<KeptFolder> leaving = new ArrayList<>();
    synchronized (this) {
      open();
      int count = 0;
      for (int at = folders.size() - 1; at >= 0; at--) {
        KeptFolder folder = folders.get(at);
        if (folder.borrowers > 0
            || (isInWorkingSet(folder) && spared-- > 0)
            || (folder.bytes() <= room && count < MOST_FOLDERS)
            || !lock(folder)) {
          room -= folder.bytes();
          count++;
        } else {
          leaving.add(folders.remove(at));
        }
      }
    }
    leaving.forEach(KeptFolder::remove);
    return leaving.stream().mapToLong(KeptFolder::bytes).sum();
  }

  private static boolean isInWorkingSet(KeptFolder folder) {
    return folder.ready && !folder.invalid;
  }

  /** The place may be a link to a folder that holds other things too, or another user's folders. */
  private static boolean isOwn(File home) {
    return home.getName().startsWith(PREFIX) && (home.canWrite() || !home.exists());
  }

  /** Gives the root folder. The first call loads the folders that earlier processes have left. */
  private Path open() {
    if (root != null) {
      return root;
    }
    if (closed) {
      throw StoreErrors.closed();
    }
    Path all;
    try {
      all =
          permanentRoot != null
              ? permanentRoot
              : Files.createTempDirectory("thunkgraph").toAbsolutePath();
    } catch (IOException e) {
      throw StoreErrors.cannot("make a temporary folder", e);
    }
    if (permanentRoot != null) {
      locks = LockFile.open(Objects.requireNonNull(permanentRoot.getParent()));
    }
    root = all;
    load(all);
    return all;
  }

  /** Adds the folders that other processes have left, as used before all that are known. */
  private void load(Path all) {
    Set<Path> known = new HashSet<>();
    folders.forEach(folder -> known.add(folder.home));
    Map<KeptFolder, Long> found = new HashMap<>();
    for (File file :
        Objects.requireNonNullElse(all.toFile().listFiles(KeptFolders::isOwn), new File[0])) {
      Path home = file.toPath();
      FileLock lock = known.contains(home) || locks == null ? null : locks.tryLock(file.getName());
      if (lock == null) {
        continue;
      }
      try {
        Path indexFile = home.resolve(KeptFolder.INDEX);
        FolderIndex index = Files.isSymbolicLink(home) ? null : FolderIndex.read(indexFile);
        if (index == null) {
          Removal.discard(home);
        } else {
          KeptFolder folder = new KeptFolder(this, contents, home, index.tree());
          folder.index = index;
          found.put(folder, indexFile.toFile().lastModified());
        }
      } finally {
        LockFile.release(lock);
      }
    }
    folders.addAll(
        0,
        found.entrySet().stream()
            .sorted(Map.Entry.comparingByValue())
            .map(Map.Entry::getKey)
            .toList());
  }
}
