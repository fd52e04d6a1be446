package dev.thunkgraph.commands.state;

import dev.thunkgraph.commands.seccomp.NativeStat;
import dev.thunkgraph.hashing.files.FileStat;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Takes the stat data of paths in one folder. For thousands of them it opens the folder and calls
 * the kernel directly, which halves the time: no path is built or followed from the root, and no
 * map is filled.
 */
public final class FolderStats implements AutoCloseable {
  /** Fewer do not repay loading JNA. */
  private static final int FEWEST_FOR_DIRECT_CALLS = 4096;

  /** How many paths a thread takes at a time. */
  private static final int CHUNK = 512;

  private final Path folder;
  private long asked;
  private int descriptor = -1;

  public FolderStats(Path folder) {
    this.folder = folder;
  }

  /** As {@link FileStat#find} for each path, on all cores. For one caller at a time. */
  public @Nullable FileStat[] find(List<String> paths) throws IOException {
    if (asked < FEWEST_FOR_DIRECT_CALLS && asked + paths.size() >= FEWEST_FOR_DIRECT_CALLS) {
      descriptor = NativeStat.open(folder);
    }
    asked += paths.size();
    @Nullable FileStat[] stats = new FileStat[paths.size()];
    if (paths.size() > CHUNK) {
      IntStream.rangeClosed(0, paths.size() / CHUNK)
          .parallel()
          .forEach(chunk -> fill(paths, chunk * CHUNK, stats));
    } else {
      fill(paths, 0, stats);
    }
    for (int at = 0; at < stats.length; at++) {
      // This tells absence from a failure.
      stats[at] = stats[at] != null ? stats[at] : FileStat.find(folder.resolve(paths.get(at)));
    }
    return stats;
  }

  private void fill(List<String> paths, int from, @Nullable FileStat[] stats) {
    for (int at = from; at < Math.min(from + CHUNK, stats.length); at++) {
      String path = paths.get(at);
      stats[at] =
          descriptor >= 0
              ? NativeStat.in(descriptor, path)
              : FileStat.ifReachable(folder.resolve(path));
    }
  }

  @Override
  public void close() {
    if (descriptor >= 0) {
      NativeStat.close(descriptor);
      descriptor = -1;
    }
  }
}
