package dev.thunkgraph.commands.observe;

import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;

/**
 * The file system as one run of a command sees it: which paths hold its inputs, its private files
 * and parts of this machine. All paths are absolute and normalized.
 *
 * @param view where its inputs are; empty if it runs in place, among the files of this machine
 * @param own folders and files that are made for it, and hold no input
 * @param shown the parts of this machine that a sandbox shows, each with the path that it has here
 * @param masked folders in those that the sandbox leaves empty
 * @param mounts the folders of the view that are mounted, each with whether it takes writes
 * @param lent the files of the view that were not copied
 * @param project the folder that the inputs were taken from, which in a sandbox leads to the view;
 *     or empty
 */
public record FileNamespace(
    boolean sandboxed,
    String view,
    List<String> own,
    Map<String, String> shown,
    List<String> masked,
    Map<String, Boolean> mounts,
    Map<String, Lent> lent,
    String project) {

  /** Where a sandbox has the pipes for a command's output. */
  public static final String PIPES = "/thunk/pipes";

  /** The number of a sandbox's user, and of its group. */
  public static final int USER = 1000;

  /** For a command that has no view. {@code pipes} is the folder of its launcher's pipes. */
  public static FileNamespace inPlace(Path pipes) {
    return new FileNamespace(
        false, "", List.of(pipes.toString()), Map.of(), List.of(), Map.of(), Map.of(), "");
  }

  boolean isInPlace() {
    return view.isEmpty();
  }

  /**
   * A large input that is read where it lies: through a read-only mount, or without a sandbox
   * through a link. A stat of it is answered as it would be for a copy.
   */
  public record Lent(Path source, int mode, FileTime time) {}
}
