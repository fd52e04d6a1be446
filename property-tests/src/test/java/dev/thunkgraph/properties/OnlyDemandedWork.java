package dev.thunkgraph.properties;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.ComputationId;
import dev.thunkgraph.graph.ComputationState;
import dev.thunkgraph.graph.Constant;
import dev.thunkgraph.graph.Task;
import dev.thunkgraph.graph.Thunk;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * 7. Nothing undemanded starts or goes on, and nothing demanded stays cancelled. The members of a
 * cut cycle are demanded while there is any root. A running operator may outlast its demand while a
 * search is outstanding, which may turn out to need it.
 */
final class OnlyDemandedWork implements Invariant {
  @Override
  public void onStart(Replay replay, Task task) {
    assertThat(demanded(replay)).as("what is demanded as %s starts", task).contains(task.id());
  }

  @Override
  public void afterChange(Replay replay) {
    Set<ComputationId> demanded = demanded(replay);
    boolean isSearching = replay.tasks().anyMatch(task -> isSearch(replay, task));
    for (ComputationId id : replay.trace.ids) {
      ComputationState state = replay.graph.state(id);
      boolean mayGoOn = state.isFinished() || (state == ComputationState.RUNNING && isSearching);
      if (demanded.contains(id) ? state == ComputationState.CANCELLED : !mayGoOn) {
        throw new AssertionError(id + " is " + state + ", while the roots demand " + demanded);
      }
      if (state == ComputationState.WAITING) {
        checkIsRightToWait(replay, id);
      }
    }
    for (Task task : replay.running) {
      assertThat(replay.graph.isRunning(task)).as("%s runs, or was told to stop", task).isTrue();
    }
  }

  private static boolean isSearch(Replay replay, Task task) {
    return task.kind() == Task.Kind.KEY
        || (task.kind() == Task.Kind.LOOK_UP && replay.trace.callOf(task.id()).isEmpty());
  }

  /** The edges that make up demand must be those that the rules call for. */
  private static void checkIsRightToWait(Replay replay, ComputationId id) {
    Application<?> thunk = replay.graph.thunk(id).orElseThrow();
    Map<Integer, Trace.Need> needs = replay.trace.needsOf(id);
    if (needs.values().stream().anyMatch(need -> need.isAmbiguous)) {
      return;
    }
    if (replay.trace.callOf(id).isPresent()) {
      checkAwaitsEarlierRun(replay, id);
      return;
    }
    List<Outcome> seen = new ArrayList<>();
    List<Replay.Arm> unopened = new ArrayList<>();
    List<ComputationId> unfinished = new ArrayList<>();
    for (Thunk<?> argument : Rules.demanded(thunk)) {
      Trace.Need need = needs.get(seen.size());
      if (argument instanceof Constant<?> constant) {
        seen.add(new Outcome.Gave(constant.value().get(), false));
      } else if (need == null) {
        unopened.add(new Replay.Arm(id, thunk, seen.size()));
        seen.add(Outcome.Unfinished.PENDING);
      } else {
        seen.add(need.outcome);
        if (need.outcome == Outcome.Unfinished.PENDING) {
          unfinished.add(need.argument);
        }
      }
    }
    boolean isUndecided = Rules.move(replay.workload, thunk, seen) instanceof Rules.Wait;
    // A function demands its arguments one at a time, as the graph is opened.
    boolean isPartlyOpen =
        Rules.isStrict(thunk) && !unopened.isEmpty() && replay.graph.hasUnopened();
    if (isUndecided && !isPartlyOpen && !replay.deferred.containsAll(unopened)) {
      throw new AssertionError(
          unopened + " are not open, though only these are deferred: " + replay.deferred);
    }
    boolean isDeciding = replay.tasks().anyMatch(task -> task.id().equals(id));
    boolean mustWait =
        (isPartlyOpen || !unfinished.isEmpty())
            && (!replay.history.endsEarly(thunk.operator()) || isUndecided);
    List<ComputationId> arguments = replay.graph.arguments(id);
    if (!HashMultiset.create(arguments).equals(HashMultiset.create(unfinished))
        || !(mustWait || isDeciding)) {
      throw new AssertionError(thunk + " has seen " + seen + " and demands " + arguments);
    }
  }

  /** A call may wait for an earlier root's look at the world, to see whether that will do. */
  private static void checkAwaitsEarlierRun(Replay replay, ComputationId id) {
    ComputationId earlier = Iterables.getOnlyElement(replay.graph.arguments(id));
    assertThat(replay.trace.callOf(earlier).map(Application::name).orElse("no call"))
        .as("what %s waits for", id)
        .isIn("peek READ", "peek FRESH");
    assertThat(replay.tasks().map(Task::id)).contains(earlier);
  }

  private static Set<ComputationId> demanded(Replay replay) {
    List<ComputationId> sources = new ArrayList<>(replay.trace.cut);
    sources.removeIf(
        id ->
            replay.graph.state(id) == ComputationState.DONE
                || replay.graph.state(id) == ComputationState.FAILED);
    replay.roots.forEach(root -> sources.add(root.id()));
    return replay.reachableFrom(sources);
  }
}
