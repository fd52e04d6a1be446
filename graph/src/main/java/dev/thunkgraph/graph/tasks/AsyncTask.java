package dev.thunkgraph.graph.tasks;

import com.google.common.base.Throwables;
import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.Constant;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.graph.nodes.GraphNode;
import dev.thunkgraph.hashing.Value;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * One try of an operator that returns a {@link CompletionStage}. It is run twice: first to call the
 * function, and again once the stage has completed, to take its result.
 */
public final class AsyncTask extends RunnableTask {
  /** The stage's outcome. Only our own callbacks hang on this. */
  private final CompletableFuture<@Nullable Object> outcome = new CompletableFuture<>();

  private volatile @Nullable CompletionStage<?> stage;
  private long beganNanos;
  private volatile long endedNanos;

  public AsyncTask(TaskEnvironment environment, GraphNode node, Application<?> call, int retried) {
    super(environment, node, call, retried);
  }

  @Override
  public boolean resumes() {
    return stage != null;
  }

  /** When its function was called, by {@link System#nanoTime}. */
  public long beganNanos() {
    return beganNanos;
  }

  /** How long its stage took, or has taken so far. Waiting for a worker afterwards is left out. */
  public long elapsedNanos() {
    return Math.max(1, (outcome.isDone() ? endedNanos : System.nanoTime()) - beganNanos);
  }

  /** Gives null while the stage is incomplete. */
  @Override
  public @Nullable Thunk<?> perform(TaskRunner runner) throws Exception {
    if (stage == null) {
      begin();
    }
    if (!outcome.isDone() && !runner.isByHand()) {
      return null;
    }
    try {
      Value value = BodyCall.encodeResult(operator(), outcome.get());
      return runner.prepared(new Constant<>(value), environment.memo());
    } catch (ExecutionException e) {
      Throwable cause = Objects.requireNonNull(e.getCause());
      Throwables.throwIfUnchecked(cause);
      throw cause instanceof Exception checked ? checked : e;
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The callback cannot throw.
  private void begin() throws Exception {
    beganNanos = System.nanoTime();
    if (!(BodyCall.invoke(call()) instanceof CompletionStage<?> begun)) {
      throw new NullPointerException(operator() + " returned null in place of a CompletionStage");
    }
    stage = begun;
    begun.whenComplete(
        (value, thrown) -> {
          endedNanos = System.nanoTime();
          if (thrown == null) {
            outcome.complete(value);
          } else {
            outcome.completeExceptionally(
                thrown instanceof CompletionException ? thrown : new CompletionException(thrown));
          }
        });
  }

  /** Runs {@code callback} on the thread that completes the stage, or now if that has happened. */
  @SuppressWarnings("FutureReturnValueIgnored") // The callback reports its own failures.
  public void whenComplete(Runnable callback) {
    outcome.whenComplete((value, thrown) -> callback.run());
  }

  /** This runs the stage's callbacks, which are a user's code. */
  public void cancelStage() {
    try {
      if (stage instanceof Future<?> future) {
        future.cancel(true);
      }
    } catch (UnsupportedOperationException minimalStage) {
      // Its work goes on, and its result is dropped.
    }
  }

  @Override
  public RunnableTask nextTry() {
    return new AsyncTask(environment, node, call(), retried() + 1);
  }
}
