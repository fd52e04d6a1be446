package dev.thunkgraph.ir;

import dev.thunkgraph.store.files.Removal;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Writes a set of output files so that none appears until all are complete: each goes to a
 * temporary file, which {@link #publish} renames. It is thread-safe.
 */
final class StagedOutputs implements AutoCloseable {
  private static final int WRITE_SIZE = 1 << 18;

  private final Map<Path, Path> partial = new LinkedHashMap<>();
  private final Deque<Path> newFolders = new ArrayDeque<>();

  /** Refuses a file that is one of the inputs, or a folder. */
  static void requireFree(List<Path> outputs, List<Path> inputs) throws IOException {
    Map<Path, Path> real = new LinkedHashMap<>();
    for (Path input : inputs) {
      if (Files.isRegularFile(input)) {
        real.put(input.toRealPath(), input);
      }
    }
    for (Path output : outputs) {
      if (Files.isDirectory(output)) {
        throw new IrException("cannot write " + output + ": a folder is in the way");
      }
      if (Files.isRegularFile(output) && real.containsKey(output.toRealPath())) {
        throw new IrException(output + " is an input, and would be overwritten: write elsewhere");
      }
    }
  }

  void write(Path file, byte[] bytes, int length) throws IOException {
    // A device or a pipe cannot be replaced, only written to.
    boolean special = Files.exists(file) && !Files.isRegularFile(file);
    try (OutputStream out =
        special
            ? Files.newOutputStream(file)
            : Files.newOutputStream(beside(file), StandardOpenOption.CREATE_NEW)) {
      for (int at = 0; at < length; at += WRITE_SIZE) {
        out.write(bytes, at, Math.min(WRITE_SIZE, length - at));
      }
    }
  }

  private synchronized Path beside(Path file) throws IOException {
    Path target = Files.exists(file) ? file.toRealPath() : file.toAbsolutePath();
    makeFolder(target.resolveSibling(""));
    Path temporary =
        target.resolveSibling(
            ".partial-" + Long.toHexString(ThreadLocalRandom.current().nextLong()));
    partial.put(temporary, target);
    return temporary;
  }

  private void makeFolder(Path folder) throws IOException {
    if (!Files.isDirectory(folder)) {
      makeFolder(folder.resolveSibling(""));
      newFolders.push(Files.createDirectory(folder));
    }
  }

  synchronized void publish() throws IOException {
    for (Map.Entry<Path, Path> file : partial.entrySet()) {
      Files.move(file.getKey(), file.getValue(), StandardCopyOption.ATOMIC_MOVE);
    }
    partial.clear();
    newFolders.clear();
  }

  /** Removes all that has not been published. */
  @Override
  public synchronized void close() {
    partial.keySet().forEach(Removal::discard);
    newFolders.forEach(folder -> folder.toFile().delete());
  }
}
