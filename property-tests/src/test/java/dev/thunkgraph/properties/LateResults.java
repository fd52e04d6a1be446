package dev.thunkgraph.properties;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.graph.ComputationId;
import dev.thunkgraph.graph.ExecutionGraph;
import dev.thunkgraph.graph.Task;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** 8. A late, repeated or outdated result changes nothing. */
final class LateResults implements Invariant {
  @Override
  public void onLate(Replay replay, Task late, BooleanSupplier delivery) {
    List<Object> before = everythingIn(replay);
    boolean wasTaken = delivery.getAsBoolean();
    assertThat(everythingIn(replay)).as("the graph after a late result").isEqualTo(before);
    assertThat(wasTaken).as("whether a late result was taken").isFalse();
  }

  private static List<Object> everythingIn(Replay replay) {
    ExecutionGraph graph = replay.graph;
    List<Object> all =
        new ArrayList<>(
            List.of(replay.trace.events, graph.hasTasks(), Map.copyOf(replay.memo.results())));
    for (ComputationId id : replay.trace.ids) {
      all.add(
          List.of(
              graph.state(id),
              graph.thunk(id),
              graph.value(id),
              graph.failure(id),
              graph.arguments(id)));
    }
    replay.running.forEach(task -> all.add(graph.isRunning(task)));
    return all;
  }
}
