package dev.thunkgraph.commands.files;

import dev.thunkgraph.store.Mappings;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What {@code lstat} says of a file. Any write moves {@code changed}, which no program can set,
 * except a second write within one tick of the file system's clock.
 *
 * @param modified the mtime, for file systems that keep no true ctime
 * @param changed the ctime, in nanoseconds
 */
public record Stat(int mode, long inode, long size, long modified, long changed) {
  private static final int KIND = 0170000;
  private static final long SECOND = 1_000_000_000;

  /** Null if nothing is at {@code path}. */
  public static @Nullable Stat of(Path path) throws IOException {
    Map<String, Object> read;
    try {
      read =
          Files.readAttributes(
              path, "unix:mode,ino,size,lastModifiedTime,ctime", LinkOption.NOFOLLOW_LINKS);
    } catch (AccessDeniedException e) {
      throw e;
    } catch (NoSuchFileException absent) {
      return null;
    } catch (FileSystemException e) {
      // A file that a failing disk or too long a path hides must not pass for absent.
      if (isBeneathAFile(path)) {
        return null;
      }
      throw e;
    }
    return new Stat(
        (Integer) Objects.requireNonNull(read.get("mode")),
        (Long) Objects.requireNonNull(read.get("ino")),
        (Long) Objects.requireNonNull(read.get("size")),
        nanoseconds(read.get("lastModifiedTime")),
        nanoseconds(read.get("ctime")));
  }

  private static boolean isBeneathAFile(Path path) {
    for (Path above = path.getParent(); above != null; above = above.getParent()) {
      if (Files.exists(above, LinkOption.NOFOLLOW_LINKS)) {
        return !Files.isDirectory(above);
      }
    }
    return false;
  }

  private static long nanoseconds(@Nullable Object time) {
    return ((FileTime) Objects.requireNonNull(time)).to(TimeUnit.NANOSECONDS);
  }

  public boolean isFile() {
    return (mode & KIND) == 0100000;
  }

  public boolean isFolder() {
    return (mode & KIND) == 0040000;
  }

  public boolean isLink() {
    return (mode & KIND) == 0120000;
  }

  /** Whether it is a pipe, a socket or a device. */
  public boolean isOther() {
    return !isFile() && !isFolder() && !isLink();
  }

  /** In the unit of its times. */
  public static long now() {
    return TimeUnit.MILLISECONDS.toNanos(System.currentTimeMillis());
  }

  /** As {@link #isSettled}, and no process can write the file through a mapping. */
  public boolean vouchesFrom(long time) {
    return isSettled(time) && !(isFile() && Mappings.mayWrite(inode, changed));
  }

  public boolean isExecutable() {
    return (mode & 0100) != 0;
  }

  /** Whether a write after {@code time} is sure to change the signature. */
  public boolean isSettled(long time) {
    return isFolder() || isOlderThanATick(time);
  }

  /**
   * Whether a write after {@code time} is sure to move the ctime. A tick is a few milliseconds, or
   * two seconds where times have no fraction, and a long write sets the time when it begins.
   */
  public boolean isOlderThanATick(long time) {
    long tick = changed % SECOND == 0 ? 3 * SECOND : SECOND / 10;
    return changed < time - tick - 10 * size;
  }

  /** A number that changes with the file. A folder's does not change with what it holds. */
  public long signature() {
    return isFolder()
        ? KIND
        : new Signature().add(changed).add(modified).add(inode).add(size).add(mode).value();
  }
}
