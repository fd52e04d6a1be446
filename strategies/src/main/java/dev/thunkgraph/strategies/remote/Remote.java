package dev.thunkgraph.strategies.remote;

import dev.thunkgraph.graph.Content;
import dev.thunkgraph.graph.Task;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.hashing.Ref;
import dev.thunkgraph.store.Store;
import java.util.List;
import java.util.concurrent.RunnableFuture;

/**
 * Other machines, as an engine sees them: they run its tasks, and hold content that it lacks. The
 * engine keeps the graph and ranks the ready tasks; a link takes them as it has capacity.
 */
@FunctionalInterface
public interface Remote {
  /** Is called once for each engine, as it is built. */
  Link attach(Home home);

  /** One engine's use of the machines. */
  interface Link extends AutoCloseable {
    // The next three are called by the graph's owner: they must be quick, and call no engine.

    /**
     * Whether a task should wait for this link, and not for one of the engine's threads.
     *
     * @param isQuick whether its operator is known to take only some microseconds
     */
    boolean wants(Task task, boolean isQuick);

    /** There is something to {@link Home#take} again. */
    void offered();

    /** Nobody needs a task that was taken. It need not be reported. */
    void cancel(Task task);

    /**
     * Brings content into the engine's store, as far as any machine has it.
     *
     * @param whole whether all beneath a tree is wanted, or only its listing
     */
    void fetch(List<Ref> refs, boolean whole);

    /** Whether {@link #fetch} would find all of it. The graph's owner may be waiting. */
    boolean finds(Ref ref);

    @Override
    void close();
  }

  /** The engine, as a link sees it. Any thread may call it. */
  interface Home {
    Store store();

    Content content();

    /** Whether no stored result may stand in for running it: in a check, or once forgotten. */
    boolean mustRun(Task task);

    /** Starts the most urgent tasks, until none is left or {@code taker} has had enough. */
    void take(Taker taker);

    /** Each task that was taken ends here. A late or repeated report changes nothing. */
    void report(List<Report> reports);

    /** Runs a job at once on a thread of the engine, where it can do what an operator can. */
    void run(RunnableFuture<?> job);
  }

  /** Is given tasks while it owns the graph. */
  @FunctionalInterface
  interface Taker {
    /**
     * Takes a task, and says whether it can take another.
     *
     * @param expectedNanos how long such a task took in earlier runs, or a guess
     */
    boolean take(Task task, long expectedNanos);
  }

  /**
   * Where and when a body ran.
   *
   * @param slot which of that machine's places for a task it had, from 1
   * @param startNanos by this process's {@link System#nanoTime}
   */
  record Visit(String machine, int slot, long startNanos, long nanos) {}

  /** What became of a task. */
  sealed interface Report {
    Task task();
  }

  /**
   * The body returned.
   *
   * @param result hashed already, as by {@code KeyHasher.prepare}
   * @param shared whether the machine had the result from an execution for someone else
   */
  record Returned(Task task, Thunk<?> result, Visit visit, boolean shared) implements Report {}

  /** The body threw, or ran out of time. */
  record Threw(Task task, Throwable thrown, Visit visit) implements Report {}

  /** No machine can run the task, so the engine must. */
  record Declined(Task task) implements Report {}

  /** The machines have failed. That is no fact about the operator, so nothing can catch it. */
  record Abandoned(Task task, Throwable cause) implements Report {}
}
