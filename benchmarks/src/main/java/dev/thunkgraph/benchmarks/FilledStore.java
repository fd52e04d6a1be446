package dev.thunkgraph.benchmarks;

import dev.thunkgraph.store.files.Removal;
import dev.thunkgraph.strategies.Engine;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A store with a million results of the operators of {@link Sums}, none of which a shape needs. */
final class FilledStore implements AutoCloseable {
  /** Above the number of any node. */
  private static final long FIRST_INDEX = 1 << 22;

  private @Nullable Path folder;

  /** The first call fills it. */
  Path folder() throws IOException {
    if (folder == null) {
      folder = Files.createTempDirectory("thunkgraph-benchmark");
      try (Engine engine = Engine.builder().store(folder).threads(2).build()) {
        engine.force(Sums.buildFrom(Shape.WAVEFRONT, FIRST_INDEX));
        Rounds.check(engine.stats().executed(), Shape.WAVEFRONT.size());
      }
    }
    return folder;
  }

  /** Syncs each file, so that the kernel does not write the copy out while a round is timed. */
  static void copy(Path from, Path to) throws IOException {
    try (Stream<Path> paths = Files.walk(from)) {
      for (Path path : paths.toList()) {
        Path copy = to.resolve(from.relativize(path));
        if (Files.isDirectory(path)) {
          Files.createDirectories(copy);
        } else {
          try (FileChannel file = FileChannel.open(Files.copy(path, copy))) {
            file.force(true);
          }
        }
      }
    }
  }

  @Override
  public void close() throws IOException {
    if (folder != null) {
      Removal.delete(folder);
    }
  }
}
