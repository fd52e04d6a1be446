package dev.thunkgraph.commands.sandbox;

import dev.thunkgraph.commands.state.HostFileHashes;
import dev.thunkgraph.graph.Content;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.hashing.files.FileStat;
import dev.thunkgraph.store.keptfolders.KeptFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.WeakHashMap;

/**
 * The large inputs of one command, which it reads from the store or the project without a copy. The
 * sandbox cannot write to them, but other programs can, so they are checked when the command has
 * ended: file by file for the first two commands, and after that only if the {@link WriteWatch} may
 * have seen a write.
 */
public final class BorrowedInputs implements AutoCloseable {
  private static final Map<KeptFolder, Checks> CHECKS =
      Collections.synchronizedMap(new WeakHashMap<>());

  /** Another program changed an input while the command ran, so the result must be discarded. */
  public static final class TouchedException extends IOException {
    TouchedException(String input) {
      super("another program keeps changing the store's copy of the input " + input + ": stop it");
    }
  }

  private record Borrowed(Tree tree, KeptFolder folder) {}

  private final Content content;
  private final Map<String, Borrowed> borrowed = new LinkedHashMap<>();

  /** Files of the project, each as it was when it was found to hold its input. */
  private final Map<Path, FileStat> originals = new LinkedHashMap<>();

  public BorrowedInputs(Content content) {
    this.content = content;
  }

  /** Gives where each of the trees lies, under the same key: its path in the view. */
  public Map<String, Path> borrow(Map<String, Tree> trees) {
    Map<String, Path> places = new LinkedHashMap<>();
    for (Map.Entry<String, Tree> mount : trees.entrySet()) {
      KeptFolder folder = content.borrow(mount.getValue());
      borrowed.put(mount.getKey(), new Borrowed(mount.getValue(), folder));
      places.put(mount.getKey(), folder.path());
    }
    return places;
  }

  /** Gives a file that holds the input at {@code path}: the project's own, if it still does. */
  public Path lend(String path, TreeEntry.File input, String project) throws IOException {
    Path original = Path.of(project, path);
    if (!project.isEmpty() && Files.isReadable(original)) {
      original = original.toRealPath();
      FileStat stat = FileStat.find(original);
      if (stat != null
          && stat.isExecutable() == input.executable()
          && HostFileHashes.holds(original, stat, input.blob(), content.digest())
          && !stat.isMappedForWriting()) {
        originals.put(original, stat);
        return original;
      }
    }
    Path folder = borrow(Map.of(path, content.putTree(Map.of("file", input)))).get(path);
    return Objects.requireNonNull(folder).toRealPath().resolve("file");
  }

  /** Identifies the mounted content. Two commands can share a sandbox only if this is equal. */
  public List<Object> identity() {
    List<Object> parts = new ArrayList<>(originals.values());
    borrowed.values().forEach(mount -> parts.add(mount.folder));
    return parts;
  }

  /**
   * Fails if any of them has been touched.
   *
   * @param byContent whether to accept a folder that has the right content and other stat data, as
   *     it always has on a file system whose inode numbers do not last
   */
  public void check(boolean byContent) throws IOException, InterruptedException {
    boolean seenBefore = false;
    for (Borrowed mount : borrowed.values()) {
      seenBefore |= CHECKS.containsKey(mount.folder);
    }
    long writes = seenBefore ? WriteWatch.writes(content.scratch()) : WriteWatch.UNKNOWN;
    String touched = null;
    // All are checked, so that all are mended for the next attempt.
    for (Map.Entry<String, Borrowed> mount : borrowed.entrySet()) {
      KeptFolder folder = mount.getValue().folder;
      if (!CHECKS.computeIfAbsent(folder, first -> new Checks()).isIntact(folder, writes)
          && !(byContent && content.capture(folder.path()).equals(mount.getValue().tree))) {
        touched = "'" + mount.getKey() + "', at " + folder.path();
      }
    }
    for (Map.Entry<Path, FileStat> original : originals.entrySet()) {
      if (!original.getValue().equals(FileStat.find(original.getKey()))) {
        touched = original.getKey().toString();
      }
    }
    if (touched != null) {
      throw new TouchedException(touched);
    }
  }

  @Override
  public void close() {
    for (Borrowed mount : borrowed.values()) {
      mount.folder.release();
    }
  }

  /** The result of the latest check of one folder. */
  private static final class Checks {
    private long looks;
    private boolean watched;
    private long writesBefore = WriteWatch.UNKNOWN;
    private long nanoTime;

    synchronized boolean isIntact(KeptFolder folder, long writes) {
      if (writes != WriteWatch.UNKNOWN
          && writes == writesBefore
          && System.nanoTime() - nanoTime < WriteWatch.LIFETIME.toNanos()) {
        return true;
      }
      if (++looks == 2 && WriteWatch.canWatch(folder.path())) {
        WriteWatch.add(folder.folders());
        watched = true;
      }
      boolean intact = folder.isIntact();
      writesBefore = watched && intact ? writes : WriteWatch.UNKNOWN;
      nanoTime = System.nanoTime();
      return intact;
    }
  }
}
