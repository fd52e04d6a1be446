package dev.thunkgraph.commands.observe;

import dev.thunkgraph.commands.seccomp.Libc;
import java.util.ArrayList;
import java.util.List;

/**
 * The process groups that a command has created, as a daemon does. They must be killed separately,
 * since a signal to the command's own group misses them.
 */
final class DetachedGroups {
  private static final int SIGKILL = 9;

  private final List<ProcessHandle> leaders = new ArrayList<>();

  void add(long pid) {
    ProcessHandle.of(pid).ifPresent(leaders::add);
  }

  /** A group's number goes to no other process while the group has a member. */
  void kill() {
    for (ProcessHandle leader : leaders) {
      if (ProcessHandle.of(leader.pid()).map(leader::equals).orElse(true)) {
        Libc.syscall(Libc.KILL, -leader.pid(), SIGKILL, 0);
      }
    }
  }
}
