package dev.thunkgraph.cli.run;

import dev.thunkgraph.commands.Host;
import dev.thunkgraph.commands.Isolation;
import dev.thunkgraph.store.threads.Threads;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Finds out on a background thread what this machine offers commands, such as a sandbox, so that
 * this overlaps with opening the store.
 */
final class HostInspection implements Supplier<Host>, Callable<Host> {
  private final FutureTask<Host> task = new FutureTask<>(this);
  private final boolean sandbox;
  private final @Nullable PrintStream err;

  /** Says on {@code err} if the sandbox is wanted and does not work. */
  HostInspection(boolean sandbox, @Nullable PrintStream err) {
    this.sandbox = sandbox;
    this.err = err;
    Threads.start("host", task);
  }

  @Override
  public Host call() throws IOException, InterruptedException {
    Host host = Host.inspect(sandbox, System.getenv().getOrDefault("PATH", ""));
    if (sandbox && err != null && host.isolation() == Isolation.FOLDER) {
      err.println(
          "thunk: no sandbox, so commands run in a private folder only: " + Host.sandboxProblem());
    }
    return host;
  }

  /** Warns of the consequences, if the commands that have run could not be observed. */
  void noteIfUnobserved() {
    String problem = Host.observationProblem();
    if (err != null && !problem.isEmpty()) {
      err.println(
          "thunk: commands cannot be observed, since "
              + problem
              + (get().isolation() == Isolation.FOLDER
                  ? ". With no sandbox either, only those that say 'hermetic: true' are stored"
                  : ". So a change to any input, tool or system file runs them again"));
    }
  }

  @Override
  public Host get() {
    try {
      return task.get();
    } catch (InterruptedException e) {
      throw new CancellationException();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof IOException io
          ? new UncheckedIOException(io)
          : new IllegalStateException(e.getCause());
    }
  }
}
