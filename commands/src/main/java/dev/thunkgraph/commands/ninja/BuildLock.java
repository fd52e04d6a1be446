package dev.thunkgraph.commands.ninja;

import dev.thunkgraph.store.files.LockFile;
import java.io.IOException;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Has the builds in one folder take turns, whichever stores they use.
 *
 * <p>A step may start a build in the same folder, as {@code meson test} does, and that must not
 * wait for the build that waits for it. So each depth of nesting has its own lock, and a variable
 * tells steps which builds they are in.
 */
final class BuildLock implements AutoCloseable {
  private static final String NAME = ".thunk_lock";

  /** Has a line for the folder of each enclosing build. */
  private static final String ENCLOSING = "THUNK_BUILDS";

  private static final long POLL_MILLIS = 20;

  /** The variables for the build's steps. */
  final Map<String, String> environment;

  private final Path folder;
  private final long depth;
  private @Nullable LockFile file;
  private @Nullable FileLock lock;

  BuildLock(Path folder, Map<String, String> given) {
    String enclosing = given.getOrDefault(ENCLOSING, "");
    this.folder = folder;
    depth = enclosing.lines().filter(folder.toString()::equals).count();
    environment = new HashMap<>(given);
    environment.put(ENCLOSING, enclosing + folder + "\n");
  }

  /** Waits for the turn. A user who may not write in the folder needs none. */
  void acquire(Consumer<String> onWait) throws IOException, InterruptedException {
    Path path = folder.resolve(NAME);
    if (!Files.isWritable(Files.exists(path) ? path : folder)) {
      return;
    }
    LockFile opened = LockFile.open(folder, NAME);
    file = opened;
    for (boolean isFirst = true; (lock = opened.tryLock(depth)) == null; isFirst = false) {
      if (isFirst) {
        onWait.accept("waiting for another build in " + folder);
      }
      Thread.sleep(POLL_MILLIS);
    }
  }

  @Override
  public void close() {
    LockFile.release(lock);
    if (file != null) {
      file.close();
    }
  }
}
