package dev.thunkgraph.strategies.journal;

import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.ComputationId;
import dev.thunkgraph.graph.Constant;
import dev.thunkgraph.graph.Rewrite;
import dev.thunkgraph.strategies.Listener;
import dev.thunkgraph.strategies.NotRunException;
import dev.thunkgraph.strategies.Stats;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Turns rewrites into the calls of a {@link Listener}. */
final class ListenerCalls {
  private final Listener listener;

  ListenerCalls(Listener listener) {
    this.listener = listener;
  }

  private static boolean counts(Application<?> thunk) {
    return !thunk.operator().settings().auxiliary();
  }

  void tell(Rewrite rewrite) {
    ComputationId id = rewrite.id();
    if (rewrite instanceof Rewrite.Became became && counts(became.thunk())) {
      listener.added(id, became.thunk());
    } else if (rewrite instanceof Rewrite.Started started && counts(started.thunk())) {
      listener.started(id, started.thunk());
    } else if (rewrite instanceof Rewrite.Reduced reduced && counts(reduced.thunk())) {
      tellOf(reduced);
    } else if (rewrite instanceof Rewrite.Linked link && counts(link.thunk())) {
      if (link.earlier() != null) {
        listener.cached(id, link.thunk(), link.earlier());
      } else {
        listener.linked(id, link.thunk());
      }
    } else if (rewrite instanceof Rewrite.Recalled recalled) {
      tellOf(recalled);
    } else if (rewrite instanceof Rewrite.Diverged diverged) {
      listener.diverged(id, diverged.thunk(), diverged.stored(), diverged.fresh());
    } else if (rewrite instanceof Rewrite.Failed failed && failed.thunk() != null) {
      tellOfFailure(id, failed.thunk(), failed.failure().thrown().orElse(null));
    } else if (rewrite instanceof Rewrite.Cancelled cancelled
        && cancelled.thunk() != null
        && counts(cancelled.thunk())) {
      listener.cancelled(id, cancelled.thunk());
    }
  }

  private void tellOf(Rewrite.Reduced reduced) {
    if (!(reduced.result() instanceof Constant<?> result)) {
      listener.expanded(reduced.id(), reduced.thunk());
    } else if (reduced.isShared()) {
      listener.cached(reduced.id(), reduced.thunk(), result.value());
    } else {
      Duration time = Duration.ofNanos(reduced.nanos());
      listener.executed(reduced.id(), reduced.thunk(), result.value(), time);
    }
  }

  private void tellOf(Rewrite.Recalled recalled) {
    Application<?> thunk = recalled.thunk();
    if (recalled.isCached() && recalled.result() instanceof Constant<?> result) {
      listener.cached(recalled.id(), thunk, result.value());
    } else if (counts(thunk) && recalled.result() instanceof Constant) {
      listener.linked(recalled.id(), thunk);
    } else if (counts(thunk)) {
      listener.expanded(recalled.id(), thunk);
    }
  }

  private void tellOfFailure(ComputationId id, Application<?> thunk, @Nullable Throwable thrown) {
    if (thrown instanceof NotRunException) {
      listener.skipped(id, thunk);
    } else if (thrown != null && LostContent.in(thrown) == null) {
      listener.failed(id, thunk, thrown);
    } else if (counts(thunk)) {
      listener.blocked(id, thunk);
    }
  }

  long countCached(Stats stats) {
    return listener.countCached(stats);
  }
}
