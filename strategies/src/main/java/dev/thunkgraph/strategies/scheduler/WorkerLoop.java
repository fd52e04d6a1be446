package dev.thunkgraph.strategies.scheduler;

import dev.thunkgraph.graph.tasks.RunnableTask;
import java.util.concurrent.RunnableFuture;

/**
 * What a worker does from its start to its end: it runs jobs and tasks, and parks when it has none.
 */
final class WorkerLoop {
  private final Scheduler scheduler;
  private final SpinningLock lock;
  private final WorkerPool workers;
  private final Dispatcher dispatcher;
  private final TaskExecutor execution;
  private final AskingWaits waits;
  private final Submissions submissions;

  WorkerLoop(
      Scheduler scheduler,
      SpinningLock lock,
      WorkerPool workers,
      Dispatcher dispatcher,
      TaskExecutor execution,
      AskingWaits waits,
      Submissions submissions) {
    this.scheduler = scheduler;
    this.lock = lock;
    this.workers = workers;
    this.dispatcher = dispatcher;
    this.execution = execution;
    this.waits = waits;
    this.submissions = submissions;
  }

  void run(WorkerThread worker) {
    lock.acquire();
    try {
      worker.setRunner(scheduler.newRunner(worker));
      while (!scheduler.isClosed() && takeTurn(worker)) {
        scheduler.betweenTasks();
      }
      Throwable brokenBy = scheduler.brokenBy();
      if (brokenBy != null) {
        // If the stack was full, the others may not have been told.
        scheduler.breakDown(brokenBy);
      }
    } catch (RuntimeException | Error e) {
      // On a full heap, a wait can fail and leave the lock released.
      lock.acquire();
      scheduler.breakDown(e);
    } finally {
      try {
        workers.onEnded(worker);
      } finally {
        lock.releaseAll();
      }
    }
  }

  /** Returns false if the worker has been idle for so long that it should end. */
  private boolean takeTurn(WorkerThread worker) {
    RunnableFuture<?> job = dispatcher.nextJob(worker);
    if (job != null) {
      lock.release();
      try {
        job.run();
      } finally {
        lock.acquire();
      }
      worker.job = null;
      TaskExecutor.end(worker);
      return true;
    }
    RunnableTask task = dispatcher.next(worker);
    if (task != null) {
      submissions.deliverFinished();
      if (!waits.handOver(task)) {
        execution.run(worker, task);
      }
    } else if (dispatcher.driver() == worker || worker.job != null) {
      lock.takeTurns();
    } else {
      scheduler.followUp();
      scheduler.journal.passOnToListener();
      return workers.park(worker, dispatcher::wakeForWork);
    }
    return true;
  }

  /** See {@link dev.thunkgraph.graph.tasks.TaskRunner.Owner#ask}. */
  boolean ask(WorkerThread worker, RunnableTask task) {
    lock.acquire();
    try {
      boolean goesOn = !scheduler.isClosed() && waits.ask(worker, task);
      scheduler.betweenTasks();
      return goesOn;
    } catch (RuntimeException | Error e) {
      scheduler.breakDown(e);
      return false;
    } finally {
      lock.release();
    }
  }
}
