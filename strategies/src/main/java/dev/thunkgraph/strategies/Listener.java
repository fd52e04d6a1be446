package dev.thunkgraph.strategies;

import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.ComputationId;
import dev.thunkgraph.hashing.Value;
import java.time.Duration;

/**
 * Is told of an engine's progress. Calls come one at a time, in order, and a little after what they
 * tell of. Work goes on meanwhile, but a root's result is delivered only once the listener has
 * heard all that came before it. They must not call the engine, except for {@link Engine#stats} and
 * {@link Engine#content}. An exception from one fails the roots that are under way.
 *
 * <p>Auxiliary operators are left out, unless one fails or a stored result of one stands for work
 * beneath it.
 */
public interface Listener {
  /** The thunk has entered the graph. One of the calls below will say how it ended. */
  default void added(ComputationId id, Application<?> thunk) {}

  /** Its operator has started. This comes once for each try. */
  default void started(ComputationId id, Application<?> thunk) {}

  /** Its operator returned a value. */
  default void executed(ComputationId id, Application<?> thunk, Value result, Duration time) {}

  /** Its operator returned a thunk, or is known to, and it goes on as that. */
  default void expanded(ComputationId id, Application<?> thunk) {}

  /** Its result was kept from earlier work. Nothing beneath a shortcut is visited. */
  default void cached(ComputationId id, Application<?> thunk, Value result) {}

  /** It has the hash of another computation, whose outcome it shares. */
  default void linked(ComputationId id, Application<?> thunk) {}

  /** Its operator threw or timed out on the last try, or it closed a cycle. */
  default void failed(ComputationId id, Application<?> thunk, Throwable cause) {}

  /** Something that it needs has failed. */
  default void blocked(ComputationId id, Application<?> thunk) {}

  /** No root needs it any more. */
  default void cancelled(ComputationId id, Application<?> thunk) {}

  /**
   * In a check, its operator gave another value than the stored one. If it threw, {@code fresh} is
   * an {@code Attempt.Failed}.
   */
  default void diverged(ComputationId id, Application<?> thunk, Value stored, Value fresh) {}

  /**
   * What the record of the run gives as cached. The engine counts an unchanged subgraph as one, so
   * a listener that knows what lay beneath may count that.
   */
  default long countCached(Stats stats) {
    return stats.cached();
  }

  /** In a dry run, its operator would have started. */
  default void skipped(ComputationId id, Application<?> thunk) {}
}
