package dev.thunkgraph.strategies.scheduler;

import dev.thunkgraph.graph.ExecutionGraph;
import dev.thunkgraph.graph.tasks.AsyncTask;
import dev.thunkgraph.graph.tasks.RunnableTask;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;

/**
 * The asynchronous tasks whose stages have not completed. They count as running, and have no
 * thread. It is for the graph's owner.
 */
final class PendingStages {
  private final ExecutionGraph graph;
  private final Dispatcher dispatcher;
  private final Consumer<Runnable> asOwner;
  private final Set<AsyncTask> pending = new HashSet<>();
  private final Set<AsyncTask> withTimeout = new HashSet<>();

  /** Cancelling runs a user's callbacks, so it is left to a thread that does not own the graph. */
  private final Queue<AsyncTask> unwanted = new ConcurrentLinkedQueue<>();

  /** {@code asOwner} runs a change of the graph from any thread. */
  PendingStages(ExecutionGraph graph, Dispatcher dispatcher, Consumer<Runnable> asOwner) {
    this.graph = graph;
    this.dispatcher = dispatcher;
    this.asOwner = asOwner;
  }

  /** Takes a task whose function has returned, and queues it again when its stage completes. */
  void add(AsyncTask task) {
    pending.add(task);
    if (!graph.isRunning(task)) {
      cancel(task);
      return;
    }
    if (task.operator().settings().timeout().isPresent()) {
      withTimeout.add(task);
    }
    task.whenComplete(
        () ->
            asOwner.accept(
                () -> {
                  if (remove(task) && graph.putBack(task)) {
                    dispatcher.queue(task);
                  }
                }));
  }

  private boolean remove(AsyncTask task) {
    withTimeout.remove(task);
    return pending.remove(task);
  }

  void cancel(RunnableTask task) {
    if (task instanceof AsyncTask async && remove(async)) {
      unwanted.add(async);
      dispatcher.offer(new FutureTask<>(this::cancelUnwanted, null), false);
    }
  }

  /** Cancels the stages that have run out of time, and gives their tasks. */
  List<AsyncTask> takeExpired() {
    List<AsyncTask> expired =
        withTimeout.stream()
            .filter(task -> TaskExecutor.hasExpired(task, task.elapsedNanos()))
            .toList();
    expired.forEach(this::cancel);
    return expired;
  }

  /** The engine is closing. Leaves all stages to {@link #cancelUnwanted}. */
  void abandonAll() {
    unwanted.addAll(pending);
    pending.clear();
    withTimeout.clear();
  }

  /** For any thread but the graph's owner. */
  void cancelUnwanted() {
    for (AsyncTask task = unwanted.poll(); task != null; task = unwanted.poll()) {
      task.cancelStage();
    }
  }
}
