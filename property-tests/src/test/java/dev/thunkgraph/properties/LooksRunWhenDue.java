package dev.thunkgraph.properties;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.graph.ComputationId;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Task;
import dev.thunkgraph.graph.Thunk;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * 4, for operators that look at the world. An uncached call runs at most once for each root, and no
 * root joins a run that began before it. A call does not run again while its read is unchanged, or
 * its result is fresh.
 */
final class LooksRunWhenDue implements Invariant {
  private record Run(Task task, int time, long clock, int roots, int losses) {}

  private final Map<Task, Run> runs = new HashMap<>();
  private final Map<ComputationId, Run> latest = new HashMap<>();

  /** The latest run of each call whose result the graph has taken. */
  private final Map<Call, Run> finished = new HashMap<>();

  /** A run that follows a check is for the roots that came before the check. */
  private final Map<ComputationId, Integer> rootsAtCheck = new HashMap<>();

  private int roots;

  @Override
  public void beforeAdd(Replay replay) {
    roots++;
  }

  @Override
  public void beforeRewind(Replay replay, ComputationId id) {
    roots++;
  }

  @Override
  public void onRun(Replay replay, Task task) {
    if (task.kind() == Task.Kind.LOOK_UP) {
      rootsAtCheck.put(task.id(), roots);
    }
  }

  @Override
  public void onStart(Replay replay, Task task) {
    Call call = Call.of(task);
    World.Look look = Workload.lookOf(call).orElse(null);
    if (look == null) {
      return;
    }
    Run run =
        new Run(
            task,
            replay.time(),
            replay.world.clock(),
            look == World.Look.UNCACHED ? roots : rootsAtCheck.getOrDefault(task.id(), roots),
            replay.losses);
    if (task.retried() > 0) {
      // All tries are one run, which began with the first.
      Run first = latest.get(task.id());
      runs.put(task, new Run(task, first.time, run.clock, first.roots, first.losses));
      return;
    }
    latest.put(task.id(), run);
    for (Task other : replay.running) {
      Run rival = runs.get(other);
      if (rival != null && replay.graph.isRunning(other) && Call.of(other).equals(call)) {
        assertThat(run.roots).as("roots, as %s runs twice at once", call).isNotEqualTo(rival.roots);
      }
    }
    Run earlier = finished.get(call);
    if (earlier != null && task.operator().kind() == Operator.Kind.FUNCTION) {
      checkIsDue(replay, look, earlier, run);
    }
    runs.put(task, run);
  }

  private void checkIsDue(Replay replay, World.Look look, Run earlier, Run run) {
    // A memo does not have an uncached result, so that goes when the room is too small for it.
    boolean mayBeLost =
        run.losses > earlier.losses && (look == World.Look.UNCACHED || !replay.history.hasMemo());
    if (mayBeLost) {
      return;
    }
    Call call = Call.of(run.task);
    assertThat(roots).as("roots, as %s runs again", call).isGreaterThan(earlier.roots);
    if (look == World.Look.FRESH) {
      assertThat(run.clock - earlier.clock)
          .as("the age of the result of %s as it runs again", call)
          .isGreaterThanOrEqualTo(World.LIFETIME.toMillis());
    } else if (look == World.Look.READ) {
      int readAt = replay.ranAt.get(earlier.task);
      assertThat(replay.world.sightsSince(readAt).of(look, Workload.cellOf(call)))
          .as("the cell since %s read it", call)
          .hasSizeGreaterThan(1);
    }
  }

  @Override
  public void beforeReduce(Replay replay, Task task, Thunk<?> result) {
    if (runs.containsKey(task)) {
      finished.put(Call.of(task), runs.get(task));
    }
  }

  @Override
  public void afterChange(Replay replay) {
    for (Task task : replay.running) {
      Run run = runs.get(task);
      if (run != null && Workload.lookOf(Call.of(task)).orElseThrow() == World.Look.UNCACHED) {
        List<ComputationId> later =
            replay.roots.stream()
                .filter(root -> root.addedAt() > run.time)
                .map(Replay.Root::id)
                .toList();
        assertThat(replay.reachableFrom(later))
            .as("what the roots need that came after %s began", task)
            .doesNotContain(task.id());
      }
    }
  }

  @Override
  public void beforeClose(Replay replay) {
    runs.clear();
    finished.clear();
  }
}
