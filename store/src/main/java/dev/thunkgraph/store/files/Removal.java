package dev.thunkgraph.store.files;

import dev.thunkgraph.hashing.files.Folders;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.UUID;

/** Removes scratch files, also where a program has left a folder read-only. No link is followed. */
public final class Removal {
  /** The system refuses long paths, so a folder that lies this many characters down is moved up. */
  private static final int LONGEST_DESCENT = 512;

  private final Path root;
  private final Deque<Path> movedUp = new ArrayDeque<>();

  private Removal(Path root) {
    this.root = root;
  }

  /** Removes a file, a link, or a folder with all in it, if it is there. */
  public static void delete(Path path) throws IOException {
    if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
      Removal removal = new Removal(path);
      removal.empty(path);
      while (!removal.movedUp.isEmpty()) {
        removal.remove(removal.movedUp.pop());
      }
    }
    Files.deleteIfExists(path);
  }

  /** As {@link #delete}, for what does no harm if it stays. */
  public static void discard(Path path) {
    try {
      delete(path);
    } catch (IOException leftBehind) {
      // It takes space until the store's next engine clears the scratch folder.
    }
  }

  private void remove(Path path) throws IOException {
    if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
      if (path.toString().length() - root.toString().length() > LONGEST_DESCENT) {
        unlock(root);
        unlock(path);
        movedUp.push(Files.move(path, root.resolve(UUID.randomUUID().toString())));
        return;
      }
      empty(path);
    }
    Files.deleteIfExists(path);
  }

  private void empty(Path folder) throws IOException {
    try {
      removeChildren(folder);
    } catch (AccessDeniedException e) {
      unlock(folder);
      removeChildren(folder);
    }
  }

  private static void unlock(Path folder) throws IOException {
    Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwx------"));
  }

  private void removeChildren(Path folder) throws IOException {
    for (Path child : Folders.listUnsorted(folder)) {
      remove(child);
    }
  }
}
