package dev.thunkgraph.commands.state;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.thunkgraph.hashing.files.FileStat;
import dev.thunkgraph.hashing.files.Folders;
import dev.thunkgraph.hashing.files.Signature;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/**
 * Computes a number that changes whenever anything beneath a folder is written, for an unobserved
 * command that may have read any of it. It is made of inodes and ctimes, so it notices even a write
 * that was undone, but differs between machines.
 */
final class TreeStamp {
  private static final long LONGEST_WAIT_MILLISECONDS = 3500;

  private final Signature signature = new Signature();
  private final long deadline = System.currentTimeMillis() + LONGEST_WAIT_MILLISECONDS;

  private TreeStamp() {}

  static String of(Path root) throws IOException {
    if (!Files.exists(root)) {
      return "";
    }
    TreeStamp state = new TreeStamp();
    Folders.walk(root.toRealPath(), state::add);
    return Long.toHexString(state.signature.value());
  }

  static boolean isBytecodeFolder(Path path) {
    return path.endsWith("__pycache__");
  }

  /** Returns whether to go into the path. */
  private boolean add(Path path, FileStat stat) throws IOException {
    if (stat.isFolder() && isBytecodeFolder(path)) {
      return false;
    }
    signature.add(path.toString()).add(stat.mode()).add(stat.signature());
    if (stat.isFile() && !awaitSettled(stat) && Files.isReadable(path)) {
      signature.add(HostFileHashes.of(path, stat).word0());
    }
    return stat.isFolder() && Files.isReadable(path);
  }

  /** False if the file's stat data cannot vouch for its bytes even then. */
  private boolean awaitSettled(FileStat stat) {
    while (!stat.isSettled(FileStat.now()) && System.currentTimeMillis() < deadline) {
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(20));
    }
    return stat.isTrustedFrom(FileStat.now());
  }
}
