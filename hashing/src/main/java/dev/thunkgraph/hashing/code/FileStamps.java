package dev.thunkgraph.hashing.code;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.concurrent.TimeUnit;

/** What a file's attributes say of whether it has changed. */
final class FileStamps {
  private FileStamps() {}

  /** Text that changes when the file is written or replaced; empty if there is no file. */
  static String of(Path file) {
    try {
      BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
      return attributes.fileKey()
          + " "
          + attributes.size()
          + " "
          + attributes.lastModifiedTime().to(TimeUnit.NANOSECONDS)
          + " "
          + changedAt(file);
    } catch (IOException absent) {
      return "";
    }
  }

  /** In epoch milliseconds; 0 if there is no file. */
  static long changedAt(Path file) {
    // Copying and unpacking can keep a modification time, but never a change time.
    boolean unix = file.getFileSystem().supportedFileAttributeViews().contains("unix");
    try {
      return ((FileTime) Files.getAttribute(file, unix ? "unix:ctime" : "lastModifiedTime"))
          .toMillis();
    } catch (IOException absent) {
      return 0;
    }
  }
}
