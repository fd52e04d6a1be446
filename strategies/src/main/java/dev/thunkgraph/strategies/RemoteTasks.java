package dev.thunkgraph.strategies;

import dev.thunkgraph.graph.ExecutionGraph;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Rewrite;
import dev.thunkgraph.graph.Task;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The tasks that wait for other machines, or are there. It is for the graph's owner. */
final class RemoteTasks {
  private final Remote.Link link;
  private final ExecutionGraph graph;
  private final Costs costs;
  private final Execution execution;
  private final Journal journal;
  private final RankedTasks waiting;
  private final ReadyTasks atHome;
  private final Set<Task> running = new HashSet<>();

  /** Whether the link knows that there is something to take. */
  private boolean isOffered;

  RemoteTasks(
      Remote.Link link,
      ExecutionGraph graph,
      Costs costs,
      Execution execution,
      Journal journal,
      RankedTasks waiting,
      ReadyTasks atHome) {
    this.link = link;
    this.graph = graph;
    this.costs = costs;
    this.execution = execution;
    this.journal = journal;
    this.waiting = waiting;
    this.atHome = atHome;
  }

  /**
   * Glue is not worth the trip, a blocking body needs no core, asking needs the graph, and workers
   * would keep a result that is not to be kept.
   */
  boolean wants(Task task) {
    Operator operator = task.operator();
    return task.kind() == Task.Kind.RUN
        && !operator.settings().auxiliary()
        && !operator.settings().blocking()
        && operator.kind() != Operator.Kind.ASKING
        && operator.lifetime().isEmpty()
        && link.wants(task, costs.of(task).isQuick());
  }

  void add(Task task) {
    waiting.add(task);
    if (!isOffered) {
      isOffered = true;
      link.offered();
    }
  }

  Collection<Task> running() {
    return running;
  }

  void take(Remote.Taker taker) {
    for (Task task = waiting.poll(() -> false); task != null; task = waiting.poll(() -> false)) {
      if (graph.isReady(task) && !wants(task)) {
        atHome.add(task);
      } else if (graph.start(task)) {
        running.add(task);
        if (!taker.take(task, costs.expectedNanos(task.thunk()))) {
          return;
        }
      }
    }
    isOffered = false;
  }

  void cancel(Task task) {
    if (running.remove(task)) {
      link.cancel(task);
    }
  }

  /** {@code finding} is what {@link Execution#examine} gave for a result. */
  void end(Remote.Report report, @Nullable Rewrite finding) {
    Task task = report.task();
    if (!running.remove(task) || !graph.isRunning(task)) {
      return;
    }
    waiting.onOutcome();
    if (report instanceof Remote.Returned returned) {
      reduce(task, returned, finding);
    } else if (report instanceof Remote.Threw threw) {
      note(task, threw.visit());
      Throwable thrown = threw.thrown();
      if (Execution.hasExpired(task, threw.visit().nanos())) {
        thrown = Execution.timedOut(task);
        thrown.setStackTrace(threw.thrown().getStackTrace());
      }
      execution.fail(task, thrown);
    } else if (report instanceof Remote.Abandoned abandoned) {
      execution.abort(task, abandoned.cause());
    } else {
      graph.putBack(task);
      atHome.add(task);
    }
  }

  private void reduce(Task task, Remote.Returned returned, @Nullable Rewrite finding) {
    long nanos = returned.visit().nanos();
    note(task, returned.visit());
    if (returned.shared()) {
      task.setTime(nanos, true);
      graph.reduce(task, returned.result());
    } else {
      costs.record(task, nanos);
      execution.reduce(task, returned.result(), finding, nanos);
    }
  }

  private void note(Task task, Remote.Visit visit) {
    if (journal.isRecording()) {
      journal.accept(
          new Rewrite.Ran(
              task.id(), visit.startNanos(), visit.nanos(), visit.slot(), visit.machine()));
    }
  }
}
