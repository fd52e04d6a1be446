package dev.thunkgraph.commands;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * A network namespace with only a loopback device, for the sandboxed commands of one {@link
 * Launcher}. Making and removing one is a fifth of a small command's cost.
 *
 * <p>A command has it to itself, and gets it only while it holds no socket, not even a closed one
 * in TIME_WAIT. It belongs to a user namespace above the commands' own, so they cannot set it up.
 *
 * <p>Bubblewrap makes it, since that brings the device up. The launcher then joins it without the
 * mount namespace that comes along, which would hide later mounts.
 */
final class EmptyNetwork implements AutoCloseable {
  private static final String NSENTER = "/usr/bin/nsenter";

  private final Process holder;

  EmptyNetwork() throws IOException {
    if (!Files.isExecutable(Path.of(NSENTER))) {
      throw new IOException("there is no " + NSENTER);
    }
    holder = Launcher.start(Sandbox.inNewNetwork(Programs.SHELL, "-c", "echo $$; read -r _"));
  }

  /** What to put before a command line, to run it in this network. Call it once. */
  List<String> entrance() throws IOException {
    String pid = holder.inputReader(US_ASCII).readLine();
    if (pid == null) {
      throw new IOException("bubblewrap cannot make a network namespace");
    }
    return List.of(NSENTER, "--user", "--net", "--preserve-credentials", "--target", pid);
  }

  /** From now on, it lasts as long as what has entered it. */
  @Override
  public void close() throws IOException {
    holder.getOutputStream().close();
  }

  /** Whether the network that a process is in has no sockets. */
  static boolean isAround(String pid) {
    try (InputStream in = new FileInputStream("/proc/" + pid + "/net/sockstat")) {
      String counts = new String(in.readNBytes(512), US_ASCII);
      return counts.startsWith("sockets: used 0\n") && counts.contains(" tw 0 ");
    } catch (IOException ended) {
      return false;
    }
  }
}
