package dev.thunkgraph.reactors.lf.javac;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.CRC32;

/**
 * The version of the compile operators: the JDK's release and a checksum of this module's classes.
 * A change of either compiles every program again.
 */
public final class CompilerVersion {
  public static final String CURRENT =
      "JDK " + Runtime.version().feature() + ", build " + checksum();

  private CompilerVersion() {}

  static Path locationOf(Class<?> type) {
    try {
      return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
    } catch (URISyntaxException e) {
      throw new IllegalStateException(e);
    }
  }

  /**
   * The checksum of the jar or folder that holds this class. A CRC costs a cold JVM far less than a
   * digest.
   */
  private static long checksum() {
    CRC32 sum = new CRC32();
    Path location = locationOf(CompilerVersion.class);
    try {
      for (Path file : Files.isDirectory(location) ? filesIn(location) : List.of(location)) {
        sum.update(Files.readAllBytes(file));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return sum.getValue();
  }

  private static List<Path> filesIn(Path folder) throws IOException {
    try (Stream<Path> all = Files.walk(folder)) {
      return all.filter(Files::isRegularFile).sorted().toList();
    }
  }
}
