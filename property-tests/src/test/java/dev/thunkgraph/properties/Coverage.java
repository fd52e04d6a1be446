package dev.thunkgraph.properties;

import com.google.common.collect.Iterables;
import dev.thunkgraph.graph.ComputationId;
import dev.thunkgraph.graph.ComputationState;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Rewrite;
import dev.thunkgraph.graph.Task;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.graph.keys.KeyHasher;
import dev.thunkgraph.graph.memo.Memo;
import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Hash;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import net.jqwik.api.statistics.Statistics;
import net.jqwik.api.statistics.StatisticsCollector;

/** Notes which of the hard cases a history has reached. */
final class Coverage implements Invariant {
  /** With the least share of histories, in percent, that must reach it. */
  enum Case {
    /** Beneath a root: every history adds one root twice. */
    LINK(40),
    LINK_AFTER_ARGUMENTS_RESOLVE(20),
    TAIL_CALL_INTO_SHARED(40),
    TAIL_CALL_INTO_FINISHED(25),
    TAIL_CALL_INTO_RUNNING(1),
    TAIL_CALL_INTO_CANCELLED(12),
    CANCEL(50),
    CANCEL_RUNNING(12),
    LATE_RESULT(50),
    CYCLE(12),
    RING_WITHOUT_CYCLE(0.3),
    HEALED_FAILURE(12),
    RECALL(20),
    KEY_TASK(6),
    /** A look-up, key or decision is delivered after another task that ran later. */
    ANSWER_OVERTAKEN(6),
    ANSWER_AFTER_CANCELLATION(1.5),
    RUNNING_WITHOUT_DEMAND(0.15),
    ARM_DEFERRED(5),
    FORGOTTEN_AND_RECALLED(5),
    FORGOTTEN_AND_RUN_AGAIN(8),
    WORLD_CHANGES_DURING_ROOT(30),
    UNCACHED_AGAIN(12),
    UNCACHED_TWICE_AT_ONCE(0.8),
    READ_AGAIN(5),
    EXPIRED(5),
    AWAITS_EARLIER_RUN(0.5),
    /** A result that needed a check has passed it. */
    CHECKED(25),
    CHECKED_SHORTCUT(18),
    CHECKED_EXPANSION(8),
    CHECKED_RACE(1.5),
    CHECKED_AFTER_REOPENING(5);

    static final Set<Case> OF_PURE_PROGRAMS = EnumSet.range(LINK, FORGOTTEN_AND_RUN_AGAIN);
    static final Set<Case> OF_LOOKING_PROGRAMS = EnumSet.range(KEY_TASK, CHECKED_AFTER_REOPENING);

    private final double leastPercent;

    Case(double leastPercent) {
      this.leastPercent = leastPercent;
    }
  }

  private final Set<Case> reached = EnumSet.noneOf(Case.class);

  private final KeyHasher keys = new KeyHasher(Digest.SHA256);
  private final Set<ComputationId> roots = new HashSet<>();
  private final Set<Call> reduced = new HashSet<>();
  private final List<Task> ran = new ArrayList<>();
  private boolean hadRing;

  @Override
  public void afterChange(Replay replay) {
    Stream.concat(replay.roots.stream(), replay.finished.stream())
        .forEach(root -> roots.add(root.id()));
    note(Case.ARM_DEFERRED, !replay.deferred.isEmpty());
    for (Task task : replay.running) {
      ComputationId id = task.id();
      note(
          Case.RUNNING_WITHOUT_DEMAND,
          replay.trace.cut.isEmpty()
              && !replay
                  .reachableFrom(replay.roots.stream().map(Replay.Root::id).toList())
                  .contains(id));
    }
    for (ComputationId id : replay.trace.ids) {
      note(
          Case.AWAITS_EARLIER_RUN,
          replay.graph.state(id) == ComputationState.WAITING
              && replay.trace.callOf(id).isPresent());
    }
  }

  @Override
  public void onStart(Replay replay, Task task) {
    Call call = Call.of(task);
    World.Look look = Workload.lookOf(call).orElse(null);
    boolean isAgain = reduced.contains(call) && task.operator().kind() == Operator.Kind.FUNCTION;
    note(Case.FORGOTTEN_AND_RUN_AGAIN, isAgain && look == null);
    note(Case.UNCACHED_AGAIN, isAgain && look == World.Look.UNCACHED);
    note(Case.READ_AGAIN, isAgain && look == World.Look.READ);
    note(Case.EXPIRED, isAgain && look == World.Look.FRESH);
    note(
        Case.UNCACHED_TWICE_AT_ONCE,
        look == World.Look.UNCACHED
            && replay.running.stream()
                .anyMatch(other -> other.kind() == Task.Kind.RUN && Call.of(other).equals(call)));
  }

  @Override
  public void onRun(Replay replay, Task task) {
    ran.add(task);
    note(Case.KEY_TASK, task.kind() == Task.Kind.KEY);
  }

  @Override
  public void beforeDelivery(Replay replay, Task task) {
    note(
        Case.ANSWER_OVERTAKEN,
        task.kind() != Task.Kind.RUN && !task.equals(Iterables.getLast(ran)));
  }

  @Override
  public void onFinished(Replay replay, Replay.Root root) {
    note(
        Case.WORLD_CHANGES_DURING_ROOT,
        replay.history.program().looks()
            && replay.world.sightsSince(root.moment()).recent().stream()
                .anyMatch(values -> values.size() > 1));
  }

  @Override
  public void beforeReduce(Replay replay, Task task, Thunk<?> result) {
    Call call = Call.of(task);
    reduced.add(call);
    note(Case.HEALED_FAILURE, replay.mishapsSince(0).contains(call));
    Hash key = keys.hash(result);
    for (Trace.Borne borne : replay.trace.thunks) {
      if (borne.key().equals(key) && !borne.id().equals(task.id())) {
        ComputationState state = replay.graph.state(borne.id());
        note(Case.TAIL_CALL_INTO_SHARED, state != ComputationState.CANCELLED);
        note(Case.TAIL_CALL_INTO_FINISHED, state == ComputationState.DONE);
        note(Case.TAIL_CALL_INTO_RUNNING, state == ComputationState.RUNNING);
        note(Case.TAIL_CALL_INTO_CANCELLED, state == ComputationState.CANCELLED);
        hadRing |= replay.reachableFrom(List.of(borne.id())).contains(task.id());
      }
    }
  }

  @Override
  public void onLate(Replay replay, Task task, BooleanSupplier delivery) {
    reached.add(Case.LATE_RESULT);
    note(
        Case.ANSWER_AFTER_CANCELLATION,
        task.kind() != Task.Kind.RUN && replay.interrupted.contains(task));
  }

  @Override
  public void beforeClose(Replay replay) {
    Trace trace = replay.trace;
    boolean hadCycle =
        trace.ids.stream().anyMatch(id -> trace.outcomeOf(id) == Outcome.Failed.CYCLE);
    note(Case.LINK, trace.links.stream().anyMatch(link -> !roots.contains(link.id())));
    note(Case.LINK_AFTER_ARGUMENTS_RESOLVE, trace.linksOnResolving > 0);
    note(Case.CANCEL, trace.cancellations > 0);
    note(
        Case.CANCEL_RUNNING,
        replay.interrupted.stream().anyMatch(task -> task.kind() == Task.Kind.RUN));
    note(Case.CYCLE, hadCycle);
    note(Case.RING_WITHOUT_CYCLE, hadRing && !replay.mayHaveFailed() && replay.roots.isEmpty());
    note(Case.RECALL, !trace.recalls.isEmpty());
    trace.recalls.forEach(recall -> noteRecall(replay, recall));
    hadRing = false;
    reduced.clear();
  }

  private void noteRecall(Replay replay, Rewrite.Recalled recall) {
    boolean isOwn = recall.run() == Memo.Entry.THIS_RUN;
    if (recall.basis().needsCheck()) {
      Operator.Kind kind = recall.thunk().operator().kind();
      reached.add(Case.CHECKED);
      note(Case.CHECKED_SHORTCUT, recall.source() == Rewrite.Source.SHORTCUT);
      note(Case.CHECKED_EXPANSION, kind == Operator.Kind.EXPANDING);
      note(Case.CHECKED_RACE, kind == Operator.Kind.SHORT_CIRCUITING);
      note(Case.CHECKED_AFTER_REOPENING, !isOwn);
    } else {
      note(Case.FORGOTTEN_AND_RECALLED, isOwn && replay.history.habits().forgets());
    }
  }

  /** Counts this history. The property fails at its end if too few have reached a case. */
  void collect(Set<Case> cases) {
    for (Case hardCase : cases) {
      StatisticsCollector statistics = Statistics.label(hardCase.name());
      statistics.collect(reached.contains(hardCase));
      statistics.coverage(
          checker -> checker.check(true).percentage(percent -> percent >= hardCase.leastPercent));
    }
  }

  private void note(Case hardCase, boolean isReached) {
    if (isReached) {
      reached.add(hardCase);
    }
  }
}
