package dev.thunkgraph.properties;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.graph.ComputationState;
import dev.thunkgraph.graph.CycleException;
import dev.thunkgraph.graph.ExecutionGraph;
import dev.thunkgraph.graph.Failure;
import java.util.List;

/** 6. While a root is unfinished, something is ready or running, or a cycle is reported. */
final class NoStall implements Invariant {
  @Override
  public void afterChange(Replay replay) {
    ExecutionGraph graph = replay.graph;
    boolean hasTasks = !replay.ready.isEmpty() || !replay.running.isEmpty();
    assertThat(graph.hasTasks()).as("whether it has tasks").isEqualTo(hasTasks);
    if (!hasTasks && !graph.hasUnopened() && !graph.mayHaveCycle()) {
      assertThat(replay.roots).as("roots that have stalled").isEmpty();
    }
  }

  @Override
  public void onFinished(Replay replay, Replay.Root root) {
    assertThat(replay.graph.state(root.id())).isIn(ComputationState.DONE, ComputationState.FAILED);
    for (Failure.Cause cause :
        replay.graph.failure(root.id()).map(Failure::causes).orElse(List.of())) {
      if (cause.thrown() instanceof CycleException cycle) {
        assertThat(cycle.path())
            .hasSizeGreaterThan(1)
            .endsWith(cycle.path().get(0))
            .doesNotContain("null");
      }
    }
  }

  @Override
  public void atEnd(Replay replay) {
    assertThat(replay.roots).as("roots that have stalled").isEmpty();
  }
}
