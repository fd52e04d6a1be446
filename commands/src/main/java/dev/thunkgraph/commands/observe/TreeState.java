package dev.thunkgraph.commands.observe;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.thunkgraph.commands.files.Disk;
import dev.thunkgraph.commands.files.Signature;
import dev.thunkgraph.commands.files.Stat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/**
 * Sums up all beneath a path, for a command that may have read any of it. It goes by inodes and
 * ctimes, so no write escapes it, not even one that is undone, but no two machines agree.
 */
final class TreeState {
  private static final long LONGEST_WAIT_MILLISECONDS = 3500;

  private final Signature signature = new Signature();
  private final long deadline = System.currentTimeMillis() + LONGEST_WAIT_MILLISECONDS;

  private TreeState() {}

  static String of(Path root) throws IOException {
    if (!Files.exists(root)) {
      return "";
    }
    TreeState state = new TreeState();
    state.add(root.toRealPath());
    return Long.toHexString(state.signature.value());
  }

  static boolean isBytecodeFolder(Path path) {
    return path.endsWith("__pycache__");
  }

  private void add(Path path) throws IOException {
    Stat stat = SystemState.statIfAble(path);
    if (stat == null || (stat.isFolder() && isBytecodeFolder(path))) {
      return;
    }
    signature.add(path.toString()).add(stat.mode()).add(stat.signature());
    if (stat.isFolder() && Files.isReadable(path)) {
      for (Path child : Disk.list(path)) {
        add(child);
      }
    } else if (stat.isFile() && !awaitSettled(stat) && Files.isReadable(path)) {
      signature.add(FileHashes.of(path, stat).word0());
    }
  }

  /** False if the file's stat data cannot vouch for its bytes even then. */
  private boolean awaitSettled(Stat stat) {
    while (!stat.isSettled(Stat.now()) && System.currentTimeMillis() < deadline) {
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(20));
    }
    return stat.vouchesFrom(Stat.now());
  }
}
