package dev.thunkgraph.cli.server;

import com.google.common.base.Splitter;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The files that a JVM reads once, when it starts. After a change, a new process would differ. */
final class ThunkInstallation {
  private final List<Path> files = new ArrayList<>();
  private final List<Object> atStart;

  /** Whether the JVM may have opened a file that was replaced before {@link #atStart} was taken. */
  private final boolean changedDuringStart;

  /**
   * For the {@code bin/thunk} under {@code root}.
   *
   * @param launched a time just before this JVM was started
   */
  ThunkInstallation(Path root, Instant launched) throws IOException {
    try (Stream<Path> scripts = Files.list(root.resolve("bin"))) {
      scripts.sorted().forEach(files::add);
    }
    Splitter.on(File.pathSeparator)
        .split(System.getProperty("java.class.path"))
        .forEach(entry -> files.add(Path.of(entry)));
    files.add(root.resolve("lib"));
    files.add(Path.of(System.getProperty("java.home"), "lib", "modules"));
    files.add(Path.of("/etc/localtime"));
    atStart = stats();
    // A time in the future is that of another clock.
    Instant now = Instant.now();
    changedDuringStart =
        files.stream()
            .map(ThunkInstallation::timeOfChange)
            .anyMatch(time -> time.isAfter(launched) && !time.isAfter(now));
  }

  /** It differs between any two versions. */
  String signature() {
    return atStart.toString();
  }

  boolean hasChanged() {
    return changedDuringStart || !stats().equals(atStart);
  }

  private static Instant timeOfChange(Path file) {
    try {
      return ((FileTime) Files.getAttribute(file, "unix:ctime")).toInstant();
    } catch (IOException absent) {
      return Instant.MIN;
    }
  }

  private List<Object> stats() {
    List<Object> stats = new ArrayList<>();
    for (Path file : files) {
      try {
        stats.add(new TreeMap<>(Files.readAttributes(file, "unix:ino,size,ctime")));
      } catch (IOException absent) {
        stats.add("");
      }
    }
    return stats;
  }
}
