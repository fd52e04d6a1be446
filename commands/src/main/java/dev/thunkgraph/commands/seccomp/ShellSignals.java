package dev.thunkgraph.commands.seccomp;

import dev.thunkgraph.commands.files.RelativePaths;
import java.nio.ByteBuffer;
import java.util.Set;

/**
 * Keeps a shell's calls from failing because a child has ended.
 *
 * <p>A signal interrupts a call that waits for the listener, even one such as {@code stat} that
 * nothing interrupts otherwise. It is made again only if the handler has {@code SA_RESTART}. Dash
 * and BusyBox handle SIGCHLD without that flag, and would take the failure for an absent file.
 */
final class ShellSignals {
  private static final Set<String> SHELLS = Set.of("sh", "ash", "dash", "busybox");
  private static final long SA_RESTART = 0x10000000;

  private ShellSignals() {}

  /** Adds the flag to the handler that a {@link SystemCall#SIGACTION} is about to install. */
  static void restartCalls(Notification call) {
    long flagsAddress = call.argument(1) + Long.BYTES;
    ByteBuffer flags = call.argument(1) == 0 ? null : call.bytes(flagsAddress, Long.BYTES);
    if (flags != null && (flags.getLong(0) & SA_RESTART) == 0) {
      String program = call.readLink("/proc/" + call.pid() + "/exe");
      if (program != null && SHELLS.contains(RelativePaths.name(program))) {
        call.write(flagsAddress, flags.putLong(0, flags.getLong(0) | SA_RESTART));
      }
    }
  }
}
