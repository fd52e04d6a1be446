package dev.thunkgraph.strategies;

import dev.thunkgraph.graph.ExecutionGraph;
import dev.thunkgraph.graph.Task;
import dev.thunkgraph.strategies.Worker.Role;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.RunnableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Decides which thread runs which task.
 *
 * <p>One computing worker at a time is the <i>driver</i>: it opens the graph and runs the cheap
 * tasks, so that those cost no hand-off and no contention. Other workers wake only for costly
 * tasks, or when the {@link Watchdog} finds the driver stuck in one that was not cheap after all.
 */
final class Dispatcher {
  private static final int MAX_BLOCKING = 1024;

  /** How many computations a worker opens before it lets others have the graph. */
  private static final int OPENED_PER_TURN = 4096;

  private final ExecutionGraph graph;
  private final ReadyTasks ready;
  private final Workers workers;
  private final int threads;

  private final ArrayDeque<RunnableFuture<?>> jobs = new ArrayDeque<>();

  private @Nullable RemoteTasks remote;
  private @Nullable Worker driver;

  /** A worker that has been woken to compute, and has not yet looked for a task. */
  private @Nullable Worker waking;

  private int steps;

  /** While it is, no asking body may become the driver. */
  private boolean isStepDue;

  Dispatcher(ExecutionGraph graph, ReadyTasks ready, Workers workers, int threads) {
    this.graph = graph;
    this.ready = ready;
    this.workers = workers;
    this.threads = threads;
  }

  void setRemote(RemoteTasks remote) {
    this.remote = remote;
  }

  /** Whether the task is for another machine. */
  boolean sendsAway(Task task) {
    return remote != null && remote.wants(task);
  }

  Collection<Task> runningAway() {
    return remote == null ? List.of() : remote.running();
  }

  @Nullable Worker driver() {
    return driver;
  }

  /** Counts the cheap steps that drivers have taken, other than for their own questions. */
  int steps() {
    return steps;
  }

  /** Lets another worker take over the cheap work. */
  void relieveDriver() {
    setDriver(null);
    wakeForWork();
  }

  /** Has the cheap work that is in line go before any more questions, if there is some. */
  void serveTheLine() {
    if (hasCheapWork()) {
      isStepDue = true;
      relieveDriver();
    }
  }

  /** Only a driver is sure to open the graph again soon, so no look-up waits without one. */
  private void setDriver(@Nullable Worker worker) {
    if (driver != worker) {
      driver = worker;
      graph.setDriven(worker != null);
      collect(null);
    }
  }

  /** Queues the tasks that have become ready, and starts threads for the blocking ones. */
  void collect(@Nullable Worker escort) {
    for (Task task = graph.pollReady(); task != null; task = graph.pollReady()) {
      if (!graph.isReady(task)) {
        continue;
      }
      if (remote != null && remote.wants(task)) {
        remote.add(task);
      } else {
        ready.add(task);
      }
      if (escort != null) {
        escort.assigned.push(task);
      }
    }
    while (workers.count(Role.BLOCKING) < MAX_BLOCKING) {
      Task task = ready.pollBlocking();
      if (task == null) {
        break;
      }
      if (graph.isReady(task)) {
        workers.wake(Role.BLOCKING).assigned.add(task);
      }
    }
  }

  /** Wakes one more computing worker, if there is room and work for it. That wakes the next. */
  void wakeForWork() {
    if (waking == null
        && workers.count(Role.COMPUTING) < threads
        && (ready.hasCostly() || !jobs.isEmpty() || (driver == null && hasCheapWork()))) {
      waking = workers.wake(Role.COMPUTING);
    }
  }

  private boolean hasCheapWork() {
    return ready.hasCheap() || graph.hasUnopened();
  }

  /** Passes on the work that has come up while {@code worker} stays in an asking body. */
  void collectBeside(Worker worker) {
    collect(worker.role == Role.ESCORTING ? worker : null);
    wakeForWork();
  }

  /** Makes the worker the driver, unless another is. */
  boolean mayDrive(Worker worker) {
    if (driver == null && worker.role == Role.COMPUTING && !isStepDue) {
      setDriver(worker);
    }
    return driver == worker || worker.role == Role.ESCORTING;
  }

  boolean isWaking() {
    return waking != null;
  }

  boolean isFull() {
    return workers.count(Role.COMPUTING) >= threads;
  }

  void offer(RunnableFuture<?> job, boolean atOnce) {
    if (atOnce) {
      workers.wake(isFull() ? Role.BLOCKING : Role.COMPUTING).job = job;
    } else {
      jobs.add(job);
      wakeForWork();
    }
  }

  /** Jobs go before tasks, since they are parts of work that has started. */
  @Nullable RunnableFuture<?> nextJob(Worker worker) {
    if (worker.job == null
        && !jobs.isEmpty()
        && worker.role == Role.COMPUTING
        && workers.count(Role.COMPUTING) <= threads) {
      worker.job = jobs.remove();
    }
    if (worker.job != null) {
      waking = waking == worker ? null : waking;
      stopDriving(worker);
      collectBeside(worker);
    }
    return worker.job;
  }

  void cancelJobs() {
    jobs.forEach(job -> job.cancel(false));
    jobs.clear();
    for (Worker worker : workers.all()) {
      if (worker.job != null) {
        worker.job.cancel(true);
      }
    }
  }

  /** Starts a task for a worker. With none, a worker that is still the driver has had its turn. */
  @Nullable Task next(Worker worker) {
    if (worker.role != Role.COMPUTING) {
      Task task = nextAssigned(worker);
      if (task != null) {
        wakeForWork();
        return task;
      }
      workers.setRole(worker, Role.COMPUTING);
    }
    if (waking == worker) {
      waking = null;
    }
    if (workers.count(Role.COMPUTING) > threads) {
      stopDriving(worker);
      collect(null);
      return null;
    }
    return nextComputed(worker);
  }

  private @Nullable Task nextComputed(Worker worker) {
    int opened = 0;
    while (true) {
      collect(null);
      boolean mayDrive = (driver == null || driver == worker) && hasCheapWork();
      if (mayDrive && ready.mayStep()) {
        setDriver(worker);
        steps++;
        isStepDue = false;
        Task task = ready.pollCheap();
        if (task == null) {
          graph.open();
          if (++opened == OPENED_PER_TURN) {
            return null;
          }
        } else if (graph.start(task)) {
          return task;
        }
      } else if (ready.hasCostly()) {
        stopDriving(worker);
        Task task = ready.pollCostly();
        if (task != null && graph.start(task)) {
          wakeForWork();
          return task;
        }
      } else if (graph.hasTasks() || hasCheapWork() || !graph.mayHaveRing() || !graph.untangle()) {
        stopDriving(worker);
        return null;
      }
    }
  }

  /** Starts tasks that are like {@code first} and next in line, if they are brief and many. */
  @Nullable TaskBatch startBatch(Worker worker, Task first) {
    if (driver == worker || worker.role != Role.COMPUTING) {
      return null;
    }
    List<Task> tasks = ready.pollAlike(first, threads);
    return tasks.size() < 2 ? null : new TaskBatch(tasks);
  }

  void requeue(Task task) {
    ready.add(task);
  }

  void stopDriving(Worker worker) {
    if (driver == worker) {
      setDriver(null);
    }
  }

  private @Nullable Task nextAssigned(Worker worker) {
    if (worker.escortedArm != null && !graph.state(worker.escortedArm).isFinished()) {
      collect(worker);
      for (int i = 0; i < OPENED_PER_TURN && worker.assigned.isEmpty() && graph.open(); i++) {
        collect(worker);
      }
    } else if (worker.escortedArm != null) {
      worker.assigned.clear();
    }
    for (Task task = worker.assigned.poll(); task != null; task = worker.assigned.poll()) {
      if (graph.start(task)) {
        return task;
      }
    }
    worker.escortedArm = null;
    return null;
  }

  /** Gives an arm a thread of its own. Its tasks stay in the queues, for whoever comes first. */
  void escort(ExecutionGraph.Arm arm) {
    Worker escort = workers.wake(Role.ESCORTING);
    escort.escortedArm = arm.id();
    escort.assigned.addAll(arm.ready());
  }
}
