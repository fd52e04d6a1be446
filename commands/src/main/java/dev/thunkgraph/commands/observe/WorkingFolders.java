package dev.thunkgraph.commands.observe;

import dev.thunkgraph.commands.seccomp.Libc;
import dev.thunkgraph.commands.seccomp.Notification;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Caches the working folder of an observed command's calling thread, so that most relative paths
 * are resolved without a look at /proc.
 */
final class WorkingFolders {
  private final PathNode root;

  /** The threads whose last call changes a working folder, and may still be under way. */
  private final Set<Integer> moving = new HashSet<>();

  /** Whether all processes have the same one. */
  private boolean isShared = true;

  private @Nullable PathNode known;
  private int caller;

  WorkingFolders(PathNode root) {
    this.root = root;
  }

  /** To be told of each call, before any question about it. */
  void onCall(Notification call) {
    if (!moving.isEmpty()) {
      moving.remove(call.pid());
    }
    if (!isShared && call.pid() != caller) {
      known = null;
    }
    caller = call.pid();
  }

  /**
   * The caller is about to change its working folder, or to move a folder.
   *
   * @param isAlone whether it is the command's only process
   */
  void onMove(boolean isAlone) {
    known = null;
    if (!isAlone) {
      isShared = false;
      moving.add(caller);
    }
  }

  /** Null if it cannot be found. */
  @Nullable PathNode of(Notification call) {
    if (known != null) {
      return known;
    }
    String path = call.pathOf(Libc.AT_FDCWD);
    PathNode folder = path == null ? null : root.at(path);
    known = moving.isEmpty() ? folder : null;
    return folder;
  }
}
