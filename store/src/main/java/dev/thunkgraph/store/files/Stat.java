package dev.thunkgraph.store.files;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;

/** What {@code lstat} says of a path. Times are in nanoseconds since 1970. */
public record Stat(int mode, long size, long mtime, long ctime, long device, long inode) {
  private static final int TYPE = 0xF000;

  public static Stat of(Path path) throws IOException {
    Map<String, Object> all =
        Files.readAttributes(path, "unix:mode,size,lastModifiedTime,ctime,dev,ino", NOFOLLOW_LINKS);
    return new Stat(
        (int) number(all, "mode"),
        number(all, "size"),
        number(all, "lastModifiedTime"),
        number(all, "ctime"),
        number(all, "dev"),
        number(all, "ino"));
  }

  public boolean isFile() {
    return (mode & TYPE) == 0x8000;
  }

  public boolean isFolder() {
    return (mode & TYPE) == 0x4000;
  }

  public boolean isLink() {
    return (mode & TYPE) == 0xA000;
  }

  /** Whether its owner may run it. */
  public boolean isExecutable() {
    return (mode & 0x40) != 0;
  }

  public boolean isSameFile(Stat other) {
    return device == other.device && inode == other.inode;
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

  private static long number(Map<String, Object> all, String name) {
    Object value = Objects.requireNonNull(all.get(name));
    return value instanceof FileTime time
        ? time.to(TimeUnit.NANOSECONDS)
        : ((Number) value).longValue();
  }
}
