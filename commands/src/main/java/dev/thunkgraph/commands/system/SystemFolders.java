package dev.thunkgraph.commands.system;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * The folders of installed software, such as {@code /usr}, which every command may read without
 * declaring them.
 */
public final class SystemFolders {
  public static final String PATH = "/usr/bin:/bin:/usr/sbin:/sbin";

  /** What the sandbox shows. On most systems, all but the first two are links into {@code /usr}. */
  public static final List<String> ALL =
      List.of("/usr", "/etc", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32");

  /** The sandbox leaves it empty. */
  public static final String LOCAL = "/usr/local";

  private SystemFolders() {}

  /** Whether a normalized, absolute path lies in the system's folders. */
  public static boolean contain(Path path) {
    for (String folder : ALL) {
      if (path.startsWith(folder)) {
        return !path.startsWith(LOCAL);
      }
    }
    return false;
  }

  /** The folders of {@link #PATH} that are not links to others. */
  public static List<Path> programFolders() {
    List<Path> folders = new ArrayList<>();
    for (String name : PATH.split(":", -1)) {
      Path folder = Path.of(name);
      if (Files.isDirectory(folder) && !Files.isSymbolicLink(folder)) {
        folders.add(folder);
      }
    }
    return folders;
  }
}
