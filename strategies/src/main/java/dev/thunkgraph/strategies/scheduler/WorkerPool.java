package dev.thunkgraph.strategies.scheduler;

import dev.thunkgraph.graph.tasks.RunnableTask;
import dev.thunkgraph.store.threads.OwnedThreads;
import dev.thunkgraph.strategies.scheduler.WorkerThread.Role;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.Condition;
import org.jspecify.annotations.Nullable;

/** An engine's threads and their roles. They start on demand, and end when idle for a while. */
final class WorkerPool {
  private final Scheduler scheduler;
  private final SpinningLock lock;
  private final OwnedThreads threads;
  private final Condition allEnded;
  private final Set<WorkerThread> all = new LinkedHashSet<>();
  private final ArrayDeque<WorkerThread> idle = new ArrayDeque<>();
  private final int[] inRole = new int[Role.values().length];
  private final SpinWait spin = new SpinWait();

  /** That of the first worker. A later one may be started by any thread that completes a stage. */
  private @Nullable ClassLoader contextLoader;

  private int started;
  private boolean closed;

  WorkerPool(Scheduler scheduler, SpinningLock lock, OwnedThreads threads) {
    this.threads = threads;
    this.scheduler = scheduler;
    this.lock = lock;
    this.allEnded = lock.newCondition();
  }

  boolean isClosed() {
    return closed;
  }

  Collection<WorkerThread> all() {
    return all;
  }

  @SuppressWarnings("EnumOrdinal")
  int count(Role role) {
    return inRole[role.ordinal()];
  }

  @SuppressWarnings("EnumOrdinal")
  void setRole(WorkerThread worker, Role role) {
    inRole[worker.role.ordinal()]--;
    inRole[role.ordinal()]++;
    worker.role = role;
  }

  /** Gives a role to an idle thread, or to a new one. */
  WorkerThread wake(Role role) {
    WorkerThread worker = idle.poll();
    if (worker == null) {
      int number = ++started;
      worker =
          threads.adopt(
              "worker-" + number, new WorkerThread(number, scheduler, lock.newCondition()));
      contextLoader = number == 1 ? worker.getContextClassLoader() : contextLoader;
      worker.setContextClassLoader(contextLoader);
      worker.start();
      all.add(worker);
    }
    setRole(worker, role);
    worker.woken.signal();
    return worker;
  }

  /**
   * Gives up the graph until the worker has a role again.
   *
   * @param onIdle runs once it counts as idle, and may give it a role at once
   * @return false if the thread should end
   */
  boolean park(WorkerThread worker, Runnable onIdle) {
    setRole(worker, Role.IDLE);
    idle.push(worker);
    onIdle.run();
    if (worker.role == Role.IDLE) {
      lock.release();
      spin.until(() -> worker.role != Role.IDLE, SpinWait.WAKE_NANOS);
      lock.acquire();
    }
    for (long left = OwnedThreads.IDLE_NANOS; worker.role == Role.IDLE && !closed && left > 0; ) {
      try {
        left = worker.woken.awaitNanos(left);
      } catch (InterruptedException stray) {
        // An operator kept this thread, and has interrupted it after returning.
      }
    }
    return worker.role != Role.IDLE;
  }

  void onEnded(WorkerThread worker) {
    setRole(worker, Role.IDLE);
    idle.remove(worker);
    all.remove(worker);
    if (all.isEmpty()) {
      allEnded.signalAll();
    }
  }

  /** Whether any is in a task whose outcome is wanted. */
  boolean isAnyInTask() {
    for (WorkerThread worker : all) {
      if (worker.task != null && !worker.wasInterrupted) {
        return true;
      }
    }
    return false;
  }

  List<RunnableTask> runningTasks() {
    List<RunnableTask> running = new ArrayList<>();
    for (WorkerThread worker : all) {
      if (worker.task != null && !worker.wasInterrupted) {
        running.add(worker.task);
      }
    }
    return running;
  }

  /** Interrupts the thread that is running {@code task}, if one is. */
  void interrupt(RunnableTask task) {
    for (WorkerThread worker : all) {
      if (worker.task == task) {
        worker.wasInterrupted = true;
        worker.interruptNanos = System.nanoTime();
        worker.interrupt();
      }
    }
  }

  /** Ends the idle threads, and waits for the others until the deadline. */
  void close(long deadline) {
    closed = true;
    for (WorkerThread worker : idle) {
      worker.woken.signal();
    }
    boolean interrupted = false;
    while (!all.isEmpty() && deadline - System.nanoTime() > 0) {
      try {
        allEnded.awaitNanos(deadline - System.nanoTime());
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
