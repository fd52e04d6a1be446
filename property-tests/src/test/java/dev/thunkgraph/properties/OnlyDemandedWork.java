package dev.thunkgraph.properties;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.ComputationId;
import dev.thunkgraph.graph.Constant;
import dev.thunkgraph.graph.State;
import dev.thunkgraph.graph.Task;
import dev.thunkgraph.graph.Thunk;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;

/** 7. Nothing undemanded starts or goes on, and nothing demanded stays cancelled. */
final class OnlyDemandedWork implements Invariant {
  @Override
  public void onStart(Replay replay, Task task) {
    assertThat(demanded(replay)).as("what is demanded as %s starts", task).contains(task.id());
  }

  @Override
  public void afterChange(Replay replay) {
    Set<ComputationId> demanded = demanded(replay);
    for (ComputationId id : replay.trace.ids) {
      State state = replay.graph.state(id);
      if (demanded.contains(id) ? state == State.CANCELLED : !state.isFinished()) {
        throw new AssertionError(id + " is " + state + ", while the roots demand " + demanded);
      }
      if (state == State.WAITING) {
        checkIsRightToWait(replay, id);
      }
    }
    for (Task task : replay.running) {
      assertThat(replay.graph.isRunning(task)).as("%s runs, or was told to stop", task).isTrue();
    }
  }

  /** The edges that make up demand must be those that the rules call for. */
  private static void checkIsRightToWait(Replay replay, ComputationId id) {
    Application<?> thunk = replay.graph.thunk(id).orElseThrow();
    Iterator<ComputationId> edges = replay.graph.arguments(id).iterator();
    List<Outcome> seen = new ArrayList<>();
    for (Thunk<?> argument : Rules.demanded(thunk)) {
      seen.add(
          argument instanceof Constant<?> constant && Rules.isStrict(thunk)
              ? new Outcome.Gave(constant.value().get(), false)
              : Outcome.of(replay.graph, edges.next()));
    }
    boolean mustWait =
        replay.history.endsEarly(thunk.operator())
            ? Rules.move(replay.workload, thunk, seen) instanceof Rules.Wait
            : seen.contains(Outcome.Unfinished.PENDING);
    boolean mayBeGrouped =
        replay.isDriven
            && replay.graph.hasUnopened()
            && Rules.isStrict(thunk)
            && seen.stream().allMatch(Outcome.Gave.class::isInstance);
    if (edges.hasNext() || !(mustWait || mayBeGrouped)) {
      throw new AssertionError(
          thunk + " has seen " + seen + " and demands " + replay.graph.arguments(id));
    }
  }

  private static Set<ComputationId> demanded(Replay replay) {
    return replay.reachableFrom(replay.roots.stream().map(Replay.Root::id).toList());
  }
}
