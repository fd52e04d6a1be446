package dev.thunkgraph.properties;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.graph.ComputationId;
import dev.thunkgraph.graph.ComputationState;
import dev.thunkgraph.graph.ExecutionGraph;
import dev.thunkgraph.graph.Failure;
import dev.thunkgraph.hashing.Value;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** 1. An id names the same computation through every rewrite. */
final class StableIds implements Invariant {
  private record Ending(ComputationState state, Optional<Value> value, Optional<Failure> failure) {}

  private final Map<ComputationId, Ending> endings = new HashMap<>();
  private final Map<Long, ComputationId> byNumber = new HashMap<>();

  @Override
  public void afterChange(Replay replay) {
    ExecutionGraph graph = replay.graph;
    for (ComputationId id : replay.trace.ids) {
      if (!byNumber.computeIfAbsent(id.number(), number -> id).equals(id)) {
        throw new AssertionError("two computations have the number of " + id);
      }
      Ending now = new Ending(graph.state(id), valueOf(replay, id), graph.failure(id));
      Ending earlier = now.state().isFinished() ? endings.put(id, now) : endings.get(id);
      if (earlier != null && !earlier.equals(now)) {
        throw new AssertionError(id + " went from " + earlier + " to " + now);
      }
    }
  }

  /** The id of a forgotten computation need not keep a large value. */
  private static Optional<Value> valueOf(Replay replay, ComputationId id) {
    Optional<Value> given = replay.trace.valueOf(id);
    Optional<Value> kept = replay.graph.value(id);
    if (!kept.equals(given) && !replay.hasLetGoOfValue(id)) {
      throw new AssertionError(id + " has " + kept + ", though its rewrite gave " + given);
    }
    return given;
  }

  @Override
  public void beforeRewind(Replay replay, ComputationId id) {
    checkThunks(replay);
    endings.remove(id);
  }

  @Override
  public void beforeClose(Replay replay) {
    checkThunks(replay);
    endings.clear();
    byNumber.clear();
  }

  /** An id's outcome is an outcome of every thunk that has borne it. */
  private static void checkThunks(Replay replay) {
    Model model = replay.model();
    for (Trace.Borne borne : replay.trace.thunks) {
      Outcome outcome = replay.trace.outcomeOf(borne.id());
      if (outcome != Outcome.Unfinished.PENDING) {
        assertThat(outcome)
            .as("%s, once %s", borne.id(), borne.thunk())
            .isIn(model.permitted(borne.thunk()));
      }
    }
  }
}
