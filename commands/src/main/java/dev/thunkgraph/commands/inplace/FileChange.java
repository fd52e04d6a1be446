package dev.thunkgraph.commands.inplace;

import com.google.common.collect.Lists;
import dev.thunkgraph.graph.Content;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.hashing.files.FileStat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;

/**
 * What a command has left at one path.
 *
 * @param mode the type and the permissions; 0 if it has removed what was there
 * @param entry a link, or a file once its bytes are stored
 * @param isNew whether it owes nothing to what was there before
 */
public record FileChange(String path, int mode, Optional<TreeEntry> entry, boolean isNew) {
  private static final int PERMISSIONS = 07777;
  private static final int TYPE = 0170000;
  private static final int FOLDER = 0040000;

  public boolean isRemoval() {
    return mode == 0;
  }

  public boolean isFolder() {
    return (mode & TYPE) == FOLDER;
  }

  /** With the file's bytes, as they are now. */
  FileChange stored(Content content) {
    return isRemoval() || isFolder()
        ? this
        : new FileChange(path, mode, Optional.of(content.capture(Path.of(path))), isNew);
  }

  /**
   * Makes some changes, which have parents first. Each file appears whole, with the current time.
   */
  static void applyAll(List<FileChange> changes, Content content) throws IOException {
    for (FileChange change : Lists.reverse(changes)) {
      change.clearPlace();
    }
    for (FileChange change : changes) {
      change.create(content);
    }
    // A folder may be closed to writes only once it is filled.
    for (FileChange change : Lists.reverse(changes)) {
      if (change.isFolder()) {
        change.setModeAndTime(Path.of(change.path));
      }
    }
  }

  private void clearPlace() throws IOException {
    Path place = Path.of(path);
    FileStat stat = FileStat.find(place);
    if (stat != null && (isRemoval() || stat.isFolder() != isFolder())) {
      Files.delete(place);
    }
  }

  private void create(Content content) throws IOException {
    Path place = Path.of(path);
    if (isFolder()) {
      Files.createDirectories(place);
    } else if (entry.isPresent()) {
      Path partial =
          place.resolveSibling(
              ".thunk-" + Long.toHexString(ThreadLocalRandom.current().nextLong()));
      try {
        content.checkout(entry.get(), partial);
        if (entry.get() instanceof TreeEntry.File) {
          setModeAndTime(partial);
        }
        Files.move(partial, place, StandardCopyOption.ATOMIC_MOVE);
      } catch (IOException | RuntimeException e) {
        Files.deleteIfExists(partial);
        throw e;
      }
    }
  }

  private void setModeAndTime(Path place) throws IOException {
    Files.setLastModifiedTime(place, FileTime.from(Instant.now()));
    Files.setAttribute(place, "unix:mode", mode & PERMISSIONS);
  }
}
