package dev.thunkgraph.commands;

import dev.thunkgraph.hashing.Hash;
import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/**
 * The machine as commands meet it. It is read before submission, and is a value, so an expanding
 * operator that builds commands takes it as an argument.
 *
 * @param system a stamp that changes when the system's programs do
 * @param shadowed the system's programs for which the user's PATH finds another, with its path
 */
public record Host(Isolation isolation, Hash system, Map<String, String> shadowed) {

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
    // The stamp takes the longest, and trying the sandbox is mostly waiting.
    FutureTask<Hash> stamp = new FutureTask<>(SystemStamp.OF_THIS_MACHINE::take);
    Thread thread = new Thread(stamp, "thunk-system");
    thread.setDaemon(true);
    thread.start();
    Isolation isolation = sandbox ? Sandbox.available() : Isolation.FOLDER;
    Map<String, String> shadowed = Programs.shadowedOn(path);
    try {
      return new Host(isolation, stamp.get(), shadowed);
    } catch (ExecutionException e) {
      throw new IOException("cannot read the system's folders: " + e.getCause(), e.getCause());
    }
  }

  /** Why the sandbox does not work on this machine; empty if it does. */
  public static String sandboxProblem() throws IOException, InterruptedException {
    return Sandbox.problem();
  }
}
