package dev.thunkgraph.hashing.files;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What {@code stat} says of a file, and the rule for when that can stand for the file's content.
 *
 * <p>A write moves the ctime, which no program can set. There are two exceptions: a second write
 * within one tick of the file system's clock, and a write through a shared mapping. {@link
 * #isTrustedFrom} rules out both.
 *
 * @param mtime in nanoseconds since 1970, as is {@code ctime}
 */
public record FileStat(int mode, long size, long mtime, long ctime, long device, long inode) {
  private static final int TYPE = 0170000;
  private static final int FILE = 0100000;
  private static final int FOLDER = 0040000;
  private static final int LINK = 0120000;
  private static final long SECOND = 1_000_000_000;

  /** Of the path itself, also if it is a link. */
  public static FileStat of(Path path) throws IOException {
    return read(path, NOFOLLOW_LINKS);
  }

  /** As {@link #of}; null if nothing is there. */
  public static @Nullable FileStat find(Path path) throws IOException {
    try {
      return of(path);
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
  }

  /** As {@link #of}; null after any failure. */
  public static @Nullable FileStat ifReachable(Path path) {
    try {
      return of(path);
    } catch (IOException unreachable) {
      return null;
    }
  }

  /** Of what the path leads to through any links; null after any failure. */
  public static @Nullable FileStat ofTarget(Path path) {
    try {
      return read(path);
    } catch (IOException unreachable) {
      return null;
    }
  }

  /** The current time, in the unit of the times here. */
  public static long now() {
    return TimeUnit.MILLISECONDS.toNanos(System.currentTimeMillis());
  }

  public boolean isFile() {
    return (mode & TYPE) == FILE;
  }

  public boolean isFolder() {
    return (mode & TYPE) == FOLDER;
  }

  public boolean isLink() {
    return (mode & TYPE) == LINK;
  }

  /** Whether it is a pipe, a socket or a device. */
  public boolean isOther() {
    return !isFile() && !isFolder() && !isLink();
  }

  /** Whether its owner may run it. */
  public boolean isExecutable() {
    return (mode & 0100) != 0;
  }

  public boolean isSameFile(FileStat other) {
    return device == other.device && inode == other.inode;
  }

  /** Whether any change after {@code time} is sure to show in the stat data. Ask before reading. */
  public boolean isTrustedFrom(long time) {
    return isSettled(time) && !isMappedForWriting();
  }

  /**
   * Whether the last write was more than a tick before {@code time}. A tick is a few milliseconds,
   * or two seconds where times have no fraction. A write sets the time when it begins, so a large
   * file is given longer. The mtime counts too, for file systems that keep no true ctime, unless it
   * has been set to the future.
   */
  public boolean isSettled(long time) {
    long margin = (ctime % SECOND == 0 ? 3 * SECOND : SECOND / 10) + 10 * size;
    return ctime < time - margin && (mtime < time - margin || mtime > time + margin);
  }

  /**
   * As {@link #isSettled(long)}, by a file that was written later on the same file system. Its time
   * comes from the same clock, and so needs no margin.
   */
  public boolean isSettledBefore(FileStat later) {
    return ctime < later.ctime;
  }

  /** Whether a process may write the file through a mapping, which leaves its times as they are. */
  public boolean isMappedForWriting() {
    return isFile() && SharedMappings.mayWrite(inode, ctime);
  }

  /** Bytes that change whenever the content may have. */
  public byte[] stamp() {
    return ByteBuffer.allocate(40)
        .putLong(size)
        .putLong(mtime)
        .putLong(ctime)
        .putLong(device)
        .putLong(inode)
        .array();
  }

  /**
   * A number that changes with the file's content or mode. It leaves out the device, whose number
   * may change with a mount. That of a folder does not change with what the folder holds.
   */
  public long signature() {
    return isFolder()
        ? TYPE
        : new Signature().add(ctime).add(mtime).add(inode).add(size).add(mode).value();
  }

  private static FileStat read(Path path, LinkOption... options) throws IOException {
    Map<String, Object> all;
    try {
      all = Files.readAttributes(path, "unix:mode,size,lastModifiedTime,ctime,dev,ino", options);
    } catch (UnsupportedOperationException notUnix) {
      return from(Files.readAttributes(path, BasicFileAttributes.class, options));
    }
    return new FileStat(
        (int) number(all, "mode"),
        number(all, "size"),
        number(all, "lastModifiedTime"),
        number(all, "ctime"),
        number(all, "dev"),
        number(all, "ino"));
  }

  private static FileStat from(BasicFileAttributes basic) {
    int type =
        basic.isRegularFile()
            ? FILE
            : basic.isDirectory() ? FOLDER : basic.isSymbolicLink() ? LINK : 0;
    long mtime = basic.lastModifiedTime().to(TimeUnit.NANOSECONDS);
    return new FileStat(type, basic.size(), mtime, mtime, 0, Objects.hashCode(basic.fileKey()));
  }

  private static long number(Map<String, Object> all, String name) {
    Object value = Objects.requireNonNull(all.get(name));
    return value instanceof FileTime time
        ? time.to(TimeUnit.NANOSECONDS)
        : ((Number) value).longValue();
  }

  private static boolean isBeneathAFile(Path path) {
    for (Path above = path.getParent(); above != null; above = above.getParent()) {
      if (Files.exists(above, NOFOLLOW_LINKS)) {
        return !Files.isDirectory(above);
      }
    }
    return false;
  }
}
