package dev.thunkgraph.properties;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.graph.ComputationId;
import dev.thunkgraph.graph.ExecutionGraph;
import dev.thunkgraph.graph.Failure;
import dev.thunkgraph.graph.Task;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.hashing.Value;
import java.util.List;
import java.util.Optional;

/**
 * 5. Without races, order and strategy change neither a result nor its hash. A race gives one of
 * its permitted results. A root sees no failure that is older than itself, and no older state of
 * the world unless a lifetime allows that.
 */
final class PermittedResults implements Invariant {
  @Override
  public void onFinished(Replay replay, Replay.Root root) {
    ExecutionGraph graph = replay.graph;
    assertThat(Outcome.of(graph, root.id()))
        .as("the outcome of %s", root)
        .isIn(replay.model(root).permitted(root.thunk()));
    List<Throwable> causes =
        graph.failure(root.id()).stream()
            .flatMap(failure -> failure.causes().stream())
            .map(Failure.Cause::thrown)
            .toList();
    assertThat(replay.thrown)
        .as("failures from before %s", root)
        .noneMatch(thrown -> thrown.time() < root.addedAt() && causes.contains(thrown.cause()));
    Program program = replay.history.program();
    if (!program.hasRace()
        && replay.mishapsSince(root.addedAt()).isEmpty()
        && (!program.looks() || replay.world.sightsSince(root.moment()).isCertain())) {
      assertThat(graph.value(root.id()))
          .as("%s, against a run of it alone", root)
          .isEqualTo(alone(replay.workload.thunk(root.definition())));
    }
  }

  /** The value that a new graph gives, in the order that it picks itself. */
  static Optional<Value> alone(Thunk<?> thunk) {
    ExecutionGraph graph = new ExecutionGraph();
    ComputationId id = graph.add(thunk);
    for (Optional<Task> task = graph.next(); task.isPresent(); task = graph.next()) {
      try {
        graph.reduce(task.get(), task.get().run());
      } catch (Exception e) {
        graph.fail(task.get(), e);
      }
    }
    return graph.value(id);
  }
}
