package dev.thunkgraph.commands.sandbox;

import dev.thunkgraph.commands.seccomp.CallListener;
import dev.thunkgraph.commands.state.HostFileHashes;

/** What all the commands of a process share, and what lasts longer than their engines. */
public final class SharedState {
  private SharedState() {}

  /**
   * Ends the idle launchers and the watches, and has the next command look at the machine afresh,
   * as in a new process. No command may be running.
   */
  public static void reset() {
    LauncherSlot.stopIdle();
    WriteWatch.reset();
    Sandbox.reset();
    CallListener.reset();
    HostFileHashes.reset();
  }

  /** To be called before the next command after a pause, in which mounts may have changed. */
  public static void resume() {
    HostFileHashes.reset();
  }
}
