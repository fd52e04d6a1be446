package dev.thunkgraph.strategies;

import dev.thunkgraph.graph.Task;
import dev.thunkgraph.store.threads.OwnedThreads;
import dev.thunkgraph.strategies.Worker.Role;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.Condition;

/** An engine's threads and their roles. They start on demand, and end when idle for a while. */
final class Workers {
  private final Scheduler scheduler;
  private final BriefLock lock;
  private final OwnedThreads threads;
  private final Condition allEnded;
  private final Set<Worker> all = new LinkedHashSet<>();
  private final ArrayDeque<Worker> idle = new ArrayDeque<>();
  private final int[] inRole = new int[Role.values().length];
  private final Spin spin = new Spin();
  private int started;
  private boolean closed;

  Workers(Scheduler scheduler, BriefLock lock, OwnedThreads threads) {
    this.threads = threads;
    this.scheduler = scheduler;
    this.lock = lock;
    this.allEnded = lock.newCondition();
  }

  boolean isClosed() {
    return closed;
  }

  Collection<Worker> all() {
    return all;
  }

  @SuppressWarnings("EnumOrdinal")
  int count(Role role) {
    return inRole[role.ordinal()];
  }

  @SuppressWarnings("EnumOrdinal")
  void setRole(Worker worker, Role role) {
    inRole[worker.role.ordinal()]--;
    inRole[role.ordinal()]++;
    worker.role = role;
  }

  /** Gives a role to an idle thread, or to a new one. */
  Worker wake(Role role) {
    Worker worker = idle.poll();
    if (worker == null) {
      int number = ++started;
      worker =
          threads.adopt("worker-" + number, new Worker(number, scheduler, lock.newCondition()));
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
  boolean rest(Worker worker, Runnable onIdle) {
    setRole(worker, Role.IDLE);
    idle.push(worker);
    onIdle.run();
    if (worker.role == Role.IDLE) {
      lock.release();
      spin.until(() -> worker.role != Role.IDLE, Spin.WAKE_NANOS);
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

  void onEnded(Worker worker) {
    setRole(worker, Role.IDLE);
    idle.remove(worker);
    all.remove(worker);
    if (all.isEmpty()) {
      allEnded.signalAll();
    }
  }

  /** Whether any is in a task whose outcome is wanted. */
  boolean isAnyInTask() {
    for (Worker worker : all) {
      if (worker.task != null && !worker.wasInterrupted) {
        return true;
      }
    }
    return false;
  }

  List<Task> runningTasks() {
    List<Task> running = new ArrayList<>();
    for (Worker worker : all) {
      if (worker.task != null && !worker.wasInterrupted) {
        running.add(worker.task);
      }
    }
    return running;
  }

  /** Interrupts the thread that is running {@code task}, if one is. */
  void interrupt(Task task) {
    for (Worker worker : all) {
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
    for (Worker worker : idle) {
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
