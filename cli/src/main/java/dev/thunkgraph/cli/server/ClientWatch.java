package dev.thunkgraph.cli.server;

import dev.thunkgraph.store.threads.Threads;
import java.io.IOException;
import java.util.concurrent.TimeUnit;

/**
 * During a call, does to the server what is done to its client: a signal, a kill or a suspension.
 * The call then ends by the same code as in a process of its own, and the next starts a new server.
 */
final class ClientWatch {
  private static final int POLL_MILLIS = 20;

  /** A stopped process cannot resume itself, so this shell does that. */
  private static final String SUSPEND =
      """
      kill -s STOP $PPID
      while read -r stat <"/proc/$0/stat"; do
        case ${stat##*) } in T*) sleep 0.1 ;; *) break ;; esac
      done
      kill -s CONT $PPID
      """;

  private final Client client;
  private boolean isClosed;
  private boolean isSignalled;

  ClientWatch(Client client) {
    this.client = client;
    Threads.start("client", this::watch);
  }

  private synchronized void watch() {
    try {
      while (!isClosed) {
        TimeUnit.MILLISECONDS.timedWait(this, POLL_MILLIS);
        if (!isClosed) {
          follow(client.state());
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void follow(Client.State state) throws InterruptedException {
    if (state == Client.State.ENDED) {
      Posix.kill(Posix.getpid(), Posix.SIGKILL);
    } else if (state == Client.State.SIGNALLED && !isSignalled) {
      isSignalled = true;
      Threads.start("exit", () -> System.exit(128 + Posix.SIGTERM));
    } else if (state == Client.State.SUSPENDED) {
      suspend();
    }
  }

  private void suspend() throws InterruptedException {
    ProcessBuilder shell = new ProcessBuilder("/bin/sh", "-c", SUSPEND, "" + client.pid);
    try {
      shell.start().waitFor();
    } catch (IOException noMoreProcesses) {
      // The call goes on until the next look.
    }
  }

  /** Ends the watch, and tells whether the JVM has begun to exit. */
  synchronized boolean stop() {
    isClosed = true;
    notifyAll();
    return isSignalled;
  }
}
