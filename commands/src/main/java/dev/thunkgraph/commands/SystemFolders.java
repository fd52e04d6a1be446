package dev.thunkgraph.commands;

import dev.thunkgraph.commands.files.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;

/** What every command may use without declaring it. */
public final class SystemFolders {
  static final String PATH = "/usr/bin:/bin:/usr/sbin:/sbin";

  /** On most systems these are links into {@code /usr}. */
  static final List<String> BESIDE_USR =
      List.of("/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32");

  private static final List<String> PACKAGE_DATABASES =
      List.of(
          "/var/lib/dpkg/status",
          "/var/lib/rpm/rpmdb.sqlite",
          "/var/lib/rpm/Packages",
          "/usr/lib/sysimage/rpm/Packages.db",
          "/lib/apk/db/installed",
          "/var/lib/pacman/local",
          "/Library/Receipts/InstallHistory.plist");

  private SystemFolders() {}

  /** Whether a normalized, absolute path lies in the system's folders. */
  public static boolean contain(Path path) {
    for (String folder : BESIDE_USR) {
      if (path.startsWith(folder)) {
        return true;
      }
    }
    return path.startsWith("/usr") && !path.startsWith("/usr/local");
  }

  /** The folders of {@link #PATH} that are not links to others. */
  static List<Path> programFolders() {
    List<Path> folders = new ArrayList<>();
    for (String name : PATH.split(":", -1)) {
      Path folder = Path.of(name);
      if (Files.isDirectory(folder) && !Files.isSymbolicLink(folder)) {
        folders.add(folder);
      }
    }
    return folders;
  }

  /**
   * What links in {@code /usr} lead to in {@code /etc}: the alternatives, and the JDK's folder. A
   * folder comes before what it holds, and what cannot be read is left out.
   */
  static List<Path> settings() throws IOException {
    List<Path> paths = new ArrayList<>();
    for (Path folder : settingFolders(Path.of("/"))) {
      addSettings(folder, paths);
    }
    return paths;
  }

  /** The parts of the system that has {@code root} as its root folder. */
  static SystemIndex.Roots under(Path root) throws IOException {
    List<Path> software = new ArrayList<>(List.of(root.resolve("usr")));
    software.addAll(under(root, BESIDE_USR));
    List<Path> records = packageDatabases(root);
    records.addAll(settingFolders(root));
    return new SystemIndex.Roots(
        software, root.resolve("usr/local"), under(root, List.of(PATH.split(":", -1))), records);
  }

  static List<Path> packageDatabases(Path root) {
    return under(root, PACKAGE_DATABASES);
  }

  /** Those of the absolute paths that exist. */
  private static List<Path> under(Path root, List<String> names) {
    List<Path> paths = new ArrayList<>();
    for (String name : names) {
      Path path = root.resolve(name.substring(1));
      if (Files.exists(path)) {
        paths.add(path);
      }
    }
    return paths;
  }

  private static List<Path> settingFolders(Path root) throws IOException {
    List<Path> folders = new ArrayList<>();
    for (Path path : Disk.list(root.resolve("etc"))) {
      String name = path.getFileName().toString();
      if (name.equals("alternatives") || name.equals("java") || name.startsWith("java-")) {
        folders.add(path);
      }
    }
    return folders;
  }

  private static void addSettings(Path path, List<Path> paths) throws IOException {
    BasicFileAttributes file =
        Files.readAttributes(path, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
    if (file.isSymbolicLink() || (!file.isOther() && Files.isReadable(path))) {
      paths.add(path);
      for (Path child : file.isDirectory() ? Disk.list(path) : List.<Path>of()) {
        // Most alternatives are manual pages.
        if (!child.toString().endsWith(".gz")) {
          addSettings(child, paths);
        }
      }
    }
  }
}
