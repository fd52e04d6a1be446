package dev.thunkgraph.hashing.files;

import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;

/** Lists and walks folders. */
public final class Folders {
  /** Is shown each path of a walk: a folder before its entries, and those in order of name. */
  public interface Visitor {
    /** Returns whether to go into the path, if it is a folder. */
    boolean visit(Path path, FileStat stat) throws IOException;
  }

  private Folders() {}

  /** The paths in a folder, sorted. */
  public static List<Path> list(Path folder) throws IOException {
    List<Path> children = listUnsorted(folder);
    Collections.sort(children);
    return children;
  }

  /** The paths in a folder, in the order of the file system. */
  public static List<Path> listUnsorted(Path folder) throws IOException {
    List<Path> children = new ArrayList<>();
    try (DirectoryStream<Path> stream = Files.newDirectoryStream(folder)) {
      for (Path child : stream) {
        children.add(child);
      }
    } catch (DirectoryIteratorException e) {
      throw e.getCause();
    }
    return children;
  }

  /**
   * Visits {@code root} and all beneath it, and follows no link. A path that has no stat data, as
   * it has just been deleted or is out of reach, is passed over. A folder that the visitor asks to
   * go into and that cannot be listed is a failure.
   */
  public static void walk(Path root, Visitor visitor) throws IOException {
    walk(root, visitor, false, new ArrayDeque<>());
  }

  /**
   * Visits what a class loader would find in a folder: it follows links, and passes over loops of
   * links and all that cannot be read. It leaves out hidden folders, where a store or a repository
   * lies if the working folder is on the class path.
   */
  public static void walkClassFolder(Path root, Visitor visitor) throws IOException {
    walk(root, visitor, true, new ArrayDeque<>());
  }

  /** The size of the regular files at and beneath a path, as far as they can be listed. */
  public static long size(Path root) {
    long[] bytes = {0};
    try {
      walk(
          root,
          (path, stat) -> {
            bytes[0] += stat.isFile() ? stat.size() : 0;
            return stat.isFolder() && Files.isReadable(path);
          });
    } catch (IOException deletedMeanwhile) {
      // The sum so far is the best that is known.
    }
    return bytes[0];
  }

  private static void walk(
      Path path, Visitor visitor, boolean isClassFolder, Deque<FileStat> parents)
      throws IOException {
    FileStat stat = isClassFolder ? FileStat.ofTarget(path) : FileStat.ifReachable(path);
    if (stat == null
        || (isClassFolder && stat.isFolder() && isHiddenOrLoop(path, stat, parents))
        || !visitor.visit(path, stat)
        || !stat.isFolder()) {
      return;
    }
    List<Path> children;
    try {
      children = list(path);
    } catch (IOException e) {
      if (isClassFolder) {
        return;
      }
      throw e;
    }
    parents.push(stat);
    for (Path child : children) {
      walk(child, visitor, isClassFolder, parents);
    }
    parents.pop();
  }

  private static boolean isHiddenOrLoop(Path folder, FileStat stat, Deque<FileStat> parents) {
    for (FileStat parent : parents) {
      if (stat.inode() != 0 && parent.isSameFile(stat)) {
        return true;
      }
    }
    return !parents.isEmpty() && String.valueOf(folder.getFileName()).startsWith(".");
  }
}
