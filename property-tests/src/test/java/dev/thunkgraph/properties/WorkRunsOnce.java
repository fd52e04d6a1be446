package dev.thunkgraph.properties;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.graph.ComputationId;
import dev.thunkgraph.graph.ComputationState;
import dev.thunkgraph.graph.Constant;
import dev.thunkgraph.graph.ExecutionGraph;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Task;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Value;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * 4. Links form no cycle, and linked ids give one value. A resolved hash has one accepted result,
 * and is not run again while it is running or stored, whatever its arguments were made from: so the
 * dependants of an uncached run are cut off by its value. {@link LooksRunWhenDue} has the calls
 * that look at the world.
 */
final class WorkRunsOnce implements Invariant {
  private final Map<Call, Task> started = new HashMap<>();
  private final Set<Call> computed = new HashSet<>();
  private int losses;

  /** A root that comes after a failure or a look at the world shares nothing that rests on it. */
  private boolean hasLaterRoot;

  private boolean hasLooked;

  @Override
  public void afterChange(Replay replay) {
    ExecutionGraph graph = replay.graph;
    if (replay.losses > losses && !replay.history.hasMemo()) {
      computed.clear();
    }
    losses = replay.losses;
    for (Trace.Link link : replay.trace.links) {
      Set<ComputationId> chain = new HashSet<>();
      for (ComputationId at = link.id();
          graph.state(at) == ComputationState.LINKED;
          at = graph.arguments(at).get(0)) {
        if (!chain.add(at)) {
          throw new AssertionError("a cycle of links: " + chain);
        }
      }
      ComputationState state = graph.state(link.id());
      if ((state == ComputationState.DONE || state == ComputationState.FAILED)
          && (state != graph.state(link.target())
              || !replay.trace.valueOf(link.id()).equals(replay.trace.valueOf(link.target())))) {
        throw new AssertionError(
            link
                + " gave "
                + replay.trace.outcomeOf(link.id())
                + " and "
                + replay.trace.outcomeOf(link.target()));
      }
    }
  }

  @Override
  public void onRun(Replay replay, Task task) {
    hasLooked |= task.kind() == Task.Kind.LOOK_UP && replay.history.program().looks();
  }

  @Override
  public void beforeAdd(Replay replay) {
    hasLaterRoot = hasLooked || replay.mayHaveFailed();
  }

  @Override
  public void beforeReduce(Replay replay, Task task, Thunk<?> result) {
    if (result instanceof Constant) {
      computed.add(Call.of(task));
    }
  }

  @Override
  public void onStart(Replay replay, Task task) {
    Call call = Call.of(task);
    if (Workload.lookOf(call).isPresent()) {
      hasLooked = true;
      return;
    }
    // A check of what an expansion gave before is a look at the world, which no later root joins.
    if (!(hasLooked && hasLaterRoot && task.operator().kind() == Operator.Kind.EXPANDING)) {
      assertThat(
              replay.running.stream()
                  .filter(other -> other.kind() == Task.Kind.RUN)
                  .filter(replay.graph::isRunning)
                  .map(Call::of))
          .as("running")
          .doesNotContain(call);
    }
    assertThat(computed).as("computed").doesNotContain(call);
    LosingMemo.Result stored = replay.memo.results().get(task.key());
    assertThat(stored != null && !stored.basis().needsCheck()).as("%s is stored", call).isFalse();
    Task earlier = started.put(call, task);
    if (earlier != null && task.retried() == 0 && !hasLaterRoot && replay.losses == 0) {
      assertThat(replay.graph.state(earlier.id()))
          .as("the earlier run of %s", call)
          .isEqualTo(ComputationState.CANCELLED);
    }
  }

  @Override
  public void beforeClose(Replay replay) {
    assertThat(replay.memo.overwritten).as("stored results that got a second value").isEmpty();
    boolean mayLoseWinners = replay.losses > 0 && !replay.history.hasMemo();
    Program program = replay.history.program();
    if (!replay.mayHaveFailed() && !program.looks() && !(mayLoseWinners && program.hasRace())) {
      Map<Hash, Value> results = new HashMap<>();
      for (Trace.Borne borne : replay.trace.thunks) {
        replay
            .trace
            .valueOf(borne.id())
            .ifPresent(
                value ->
                    assertThat(results.computeIfAbsent(borne.key(), key -> value))
                        .as("the result of %s", borne.thunk())
                        .isEqualTo(value));
      }
    }
    started.clear();
    computed.clear();
  }
}
