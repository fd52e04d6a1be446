package dev.thunkgraph.properties;

import dev.thunkgraph.graph.ComputationId;
import dev.thunkgraph.graph.KeyHasher;
import dev.thunkgraph.graph.State;
import dev.thunkgraph.graph.Task;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Hash;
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
    RECALL(20);

    private final double leastPercent;

    Case(double leastPercent) {
      this.leastPercent = leastPercent;
    }
  }

  private final Set<Case> reached = EnumSet.noneOf(Case.class);

  private final KeyHasher keys = new KeyHasher(Digest.SHA256);
  private final Set<ComputationId> roots = new HashSet<>();
  private boolean hadRing;

  @Override
  public void afterChange(Replay replay) {
    Stream.concat(replay.roots.stream(), replay.finished.stream())
        .forEach(root -> roots.add(root.id()));
  }

  @Override
  public void beforeReduce(Replay replay, Task task, Thunk<?> result) {
    Call call = Call.of(task);
    note(Case.HEALED_FAILURE, replay.mishapsSince(0).contains(call));
    Hash key = keys.hash(result);
    for (Trace.Borne borne : replay.trace.thunks) {
      if (borne.key().equals(key) && !borne.id().equals(task.id())) {
        State state = replay.graph.state(borne.id());
        note(Case.TAIL_CALL_INTO_SHARED, state != State.CANCELLED);
        note(Case.TAIL_CALL_INTO_FINISHED, state == State.DONE);
        note(Case.TAIL_CALL_INTO_RUNNING, state == State.RUNNING);
        note(Case.TAIL_CALL_INTO_CANCELLED, state == State.CANCELLED);
        hadRing |= replay.reachableFrom(List.of(borne.id())).contains(task.id());
      }
    }
  }

  @Override
  public void onLate(Replay replay, BooleanSupplier delivery) {
    reached.add(Case.LATE_RESULT);
  }

  @Override
  public void beforeClose(Replay replay) {
    Trace trace = replay.trace;
    boolean hadCycle =
        trace.ids.stream().anyMatch(id -> Outcome.of(replay.graph, id) == Outcome.Failed.CYCLE);
    note(Case.LINK, trace.links.stream().anyMatch(link -> !roots.contains(link.id())));
    note(Case.LINK_AFTER_ARGUMENTS_RESOLVE, trace.linksOnResolving > 0);
    note(Case.CANCEL, trace.cancellations > 0);
    note(
        Case.CANCEL_RUNNING,
        replay.interrupted.stream().anyMatch(task -> task.kind() == Task.Kind.RUN));
    note(Case.CYCLE, hadCycle);
    note(Case.RING_WITHOUT_CYCLE, hadRing && !replay.mayHaveFailed() && replay.roots.isEmpty());
    note(Case.RECALL, trace.recalls > 0);
    hadRing = false;
  }

  /** Counts this history. The property fails at its end if too few have reached a case. */
  void collect() {
    for (Case hardCase : Case.values()) {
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
