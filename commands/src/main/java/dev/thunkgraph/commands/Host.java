package dev.thunkgraph.commands;

import dev.thunkgraph.commands.sandbox.Sandbox;
import dev.thunkgraph.commands.seccomp.CallListener;
import dev.thunkgraph.commands.state.SystemState;
import dev.thunkgraph.commands.system.Programs;
import dev.thunkgraph.commands.system.SystemFolders;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * A description of the machine on which commands run: how it isolates them, and which programs the
 * user's PATH finds elsewhere. It is an immutable value, so an operator that builds commands can
 * take it as an argument.
 *
 * @param observes whether commands are observed, as far as the kernel lets them be
 * @param system the folders whose whole state is in the key of a command that is not observed
 * @param shadowed the system's programs for which the user's PATH finds another, with its path
 */
public record Host(
    Isolation isolation, boolean observes, List<String> system, Map<String, String> shadowed) {

  static {
    SystemState.register();
  }

  /** This machine, with the sandbox if it works here, and this process's PATH. */
  public static Host inspect() throws IOException, InterruptedException {
    return inspect(true, Objects.requireNonNullElse(System.getenv("PATH"), ""));
  }

  /**
   * This machine.
   *
   * @param sandbox whether to use the sandbox if it works
   * @param path the user's PATH
   */
  public static Host inspect(boolean sandbox, String path)
      throws IOException, InterruptedException {
    Isolation isolation = Isolation.FOLDER;
    if (sandbox && sandboxProblem().isEmpty()) {
      isolation =
          Sandbox.ability().overlays() ? Isolation.SANDBOX : Isolation.SANDBOX_WITHOUT_OVERLAYS;
    }
    return new Host(isolation, true, SystemFolders.ALL, Programs.shadowedOn(path));
  }

  /** Why the sandbox does not work on this machine; empty if it does. */
  public static String sandboxProblem() throws IOException, InterruptedException {
    return Sandbox.ability().problem();
  }

  /** Why the commands that this process has run could not be observed; empty if they were. */
  public static String observationProblem() {
    return CallListener.problem();
  }
}
