package dev.thunkgraph.strategies;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.thunkgraph.graph.ComputationId;
import dev.thunkgraph.graph.ExecutionGraph;
import dev.thunkgraph.graph.State;
import dev.thunkgraph.graph.Task;
import dev.thunkgraph.strategies.Worker.Role;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Sees an asking body through the wait for its answers, in the cheapest of three ways.
 *
 * <ol>
 *   <li>Its thread runs what it asked for, on top of it, to a bounded depth.
 *   <li>Otherwise the body is unwound, and started again when the answers are in.
 *   <li>But a body that is slow, or has been unwound twice, keeps its thread and waits, while there
 *       are not too many that do. So a long series of questions does not take quadratic time.
 * </ol>
 */
final class Questions {
  private static final int MAX_DEPTH = 2048;
  private static final int MAX_SLOW_WAITERS = 32;
  private static final int MAX_WAITERS = 256;
  private static final int FREE_RESTARTS = 2;

  /** How often a waiting body looks whether it has been cancelled. */
  private static final long RECHECK_NANOS = MILLISECONDS.toNanos(20);

  private final ExecutionGraph graph;
  private final Execution execution;
  private final Dispatcher dispatcher;
  private final Workers workers;
  private final Costs costs;
  private final Map<ComputationId, Worker> waiters = new HashMap<>();

  Questions(
      ExecutionGraph graph,
      Execution execution,
      Dispatcher dispatcher,
      Workers workers,
      Costs costs) {
    this.graph = graph;
    this.execution = execution;
    this.dispatcher = dispatcher;
    this.workers = workers;
    this.costs = costs;
  }

  /** See {@link dev.thunkgraph.graph.TaskRunner.Asker}; but the worker owns the graph. */
  @Nullable Task await(Worker worker, Task task, long nanos) {
    Execution.end(worker);
    if (!graph.isRunning(task)) {
      return null;
    }
    execution.account(worker, task, nanos);
    graph.ask(task);
    if (worker.depth < MAX_DEPTH) {
      runQuestions(worker, task.id());
      if (graph.state(task.id()) == State.WAITING) {
        runBeneath(worker, task.id());
      }
    }
    Task next = graph.readyTask(task.id());
    if (next != null) {
      graph.start(next);
    } else if (isWorthWaiting(worker, task)) {
      next = waitFor(worker, task.id());
    }
    if (next != null) {
      dispatcher.collectBeside(worker);
      execution.begin(worker, next);
    }
    return next;
  }

  private void runQuestions(Worker worker, ComputationId id) {
    ArrayDeque<Task> costly = null;
    for (Task task = graph.nextQuestionTask(id); task != null; task = graph.nextQuestionTask(id)) {
      if (!mayRun(worker, task)) {
        continue;
      }
      if (!costs.of(task.operator()).isCheap()) {
        // All of them are opened first, so that other workers can take their share.
        costly = costly == null ? new ArrayDeque<>() : costly;
        costly.add(task);
      } else if (dispatcher.mayDrive(worker)) {
        runOnTop(worker, task);
        if (graph.state(task.id()) == State.WAITING) {
          break;
        }
      }
    }
    while (costly != null && !costly.isEmpty() && graph.state(id) == State.WAITING) {
      runOnTop(worker, costly.removeLast());
    }
  }

  private boolean mayRun(Worker worker, Task task) {
    return !task.operator().settings().blocking()
        && worker.role != Role.BLOCKING
        && !dispatcher.sendsAway(task);
  }

  /** Runs the cheap work that holds up its questions, whose own bodies have been unwound. */
  private void runBeneath(Worker worker, ComputationId id) {
    Supplier<@Nullable Task> beneath = graph.tasksBeneath(id);
    while (graph.state(id) == State.WAITING && worker.role == Role.COMPUTING) {
      Task task = beneath.get();
      if (task == null
          || !mayRun(worker, task)
          || !costs.of(task.operator()).isCheap()
          || waiters.containsKey(task.id())
          || !dispatcher.mayDrive(worker)) {
        return;
      }
      runOnTop(worker, task);
    }
  }

  private void runOnTop(Worker worker, Task task) {
    if (!costs.of(task.operator()).isCheap()) {
      dispatcher.stopDriving(worker);
    }
    if (worker.role != Role.LINGERING && graph.start(task)) {
      dispatcher.collectBeside(worker);
      worker.depth++;
      execution.run(worker, task);
      worker.depth--;
    }
  }

  private boolean isWorthWaiting(Worker worker, Task task) {
    int limit =
        task.restarts() >= FREE_RESTARTS
            ? MAX_WAITERS
            : costs.of(task.operator()).isSlow() ? MAX_SLOW_WAITERS : 0;
    return limit > 0
        && waiters.size() < limit
        && worker.role == Role.COMPUTING
        && graph.state(task.id()) == State.WAITING
        && !waiters.containsKey(task.id());
  }

  private @Nullable Task waitFor(Worker worker, ComputationId id) {
    waiters.put(id, worker);
    workers.setRole(worker, Role.WAITING);
    dispatcher.stopDriving(worker);
    if (!graph.hasTasks() && graph.mayHaveRing()) {
      graph.untangle();
    }
    dispatcher.collectBeside(worker);
    while (worker.role == Role.WAITING && !graph.state(id).isFinished() && !workers.isClosed()) {
      try {
        worker.woken.awaitNanos(RECHECK_NANOS);
      } catch (InterruptedException forItsNextTask) {
        // The graph knows whether that task is still wanted.
      }
    }
    if (worker.role == Role.WAITING) {
      waiters.remove(id);
      workers.setRole(worker, Role.COMPUTING);
    }
    Task next = worker.assigned.poll();
    return next != null && graph.isRunning(next) ? next : null;
  }

  /**
   * Gives a started task, and a computing worker's place, to the body that is waiting for it.
   *
   * @return false if none is
   */
  boolean handOver(Task task) {
    Worker waiter = task.resumes() && !waiters.isEmpty() ? waiters.remove(task.id()) : null;
    if (waiter != null) {
      waiter.assigned.add(task);
      workers.setRole(waiter, Role.COMPUTING);
      waiter.woken.signal();
    }
    return waiter != null;
  }
}
