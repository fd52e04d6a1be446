package dev.thunkgraph.strategies;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.thunkgraph.graph.ExecutionGraph;
import dev.thunkgraph.graph.Task;
import dev.thunkgraph.strategies.Worker.Role;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Does what only the passing of time calls for. The scheduler has it look every few milliseconds.
 */
final class Watchdog {
  private static final long QUICK_TICK = MILLISECONDS.toNanos(2);
  private static final long SLOW_TICK = MILLISECONDS.toNanos(10);
  private static final long LINGER = MILLISECONDS.toNanos(50);
  private static final long RING_SEARCH = MILLISECONDS.toNanos(100);
  private static final long STUCK_AWAY = MILLISECONDS.toNanos(500);
  private static final long PUBLISH = MILLISECONDS.toNanos(200);

  /** The first escorts come a tick apart; each later one waits this much longer than the last. */
  private static final long ESCORT_STEP = MILLISECONDS.toNanos(5);

  private static final int PROMPT_ESCORTS = 16;

  /** How long a driver may do nothing but answer its own questions, while other roots wait. */
  private static final int MOST_SELFISH_TICKS = 10;

  /** A search of the graph is followed by this many times its length with none. */
  private static final int REST_PER_SEARCH = 50;

  private final ExecutionGraph graph;
  private final Dispatcher dispatcher;
  private final Execution execution;
  private final Workers workers;
  private final Progress progress;

  private List<Task> lastAway = List.of();
  private long stuckAwaySince;
  private @Nullable Worker lastDriver;
  private long lastDriverTasks;
  private int lastSteps;
  private int selfishTicks;
  private long nextArmSearch = System.nanoTime();
  private long nextRingSearch = nextArmSearch + RING_SEARCH;
  private long nextPublish = nextArmSearch;

  Watchdog(
      ExecutionGraph graph,
      Dispatcher dispatcher,
      Execution execution,
      Workers workers,
      Progress progress) {
    this.execution = execution;
    this.graph = graph;
    this.dispatcher = dispatcher;
    this.workers = workers;
    this.progress = progress;
  }

  long pauseNanos() {
    return dispatcher.driver() != null || graph.hasRace() ? QUICK_TICK : SLOW_TICK;
  }

  void look() {
    execution.tick();
    long now = System.nanoTime();
    relieveStuckDriver();
    for (Worker worker : List.copyOf(workers.all())) {
      execution.dissolveBatch(worker, dispatcher::requeue);
      watch(worker, now);
    }
    if (graph.hasRace() && now - nextArmSearch >= 0) {
      escortStarvedArm(now);
    }
    if (graph.mayHaveRing() && now - nextRingSearch >= 0 && !isBetweenDrivers()) {
      graph.untangle();
      nextRingSearch = after(now, RING_SEARCH);
    }
    if (now - nextPublish >= 0) {
      progress.noteRunning();
      progress.publish(false);
      nextPublish = now + PUBLISH;
    }
  }

  /** A search now would have to open the whole graph, which the next driver is about to do. */
  private boolean isBetweenDrivers() {
    return dispatcher.driver() == null && graph.hasUnopened() && dispatcher.isWaking();
  }

  private void relieveStuckDriver() {
    Worker driver = dispatcher.driver();
    if (driver == null) {
      return;
    }
    selfishTicks = driver == lastDriver && dispatcher.steps() == lastSteps ? selfishTicks + 1 : 0;
    if (driver == lastDriver && driver.tasksBegun == lastDriverTasks && driver.task != null) {
      dispatcher.relieveDriver();
    } else if (selfishTicks > MOST_SELFISH_TICKS && graph.hasSeveralRoots()) {
      selfishTicks = 0;
      dispatcher.serveTheLine();
    }
    lastSteps = dispatcher.steps();
    lastDriver = driver;
    lastDriverTasks = driver.tasksBegun;
  }

  private void watch(Worker worker, long now) {
    Task task = worker.task;
    if (task == null) {
      return;
    }
    if (worker.wasInterrupted) {
      if (worker.role == Role.COMPUTING && now - worker.interruptNanos > LINGER) {
        workers.setRole(worker, Role.LINGERING);
      }
      return;
    }
    if (Execution.hasExpired(task, now - worker.startNanos)) {
      TimeoutException timedOut = Execution.timedOut(task);
      timedOut.setStackTrace(worker.getStackTrace());
      workers.interrupt(task);
      execution.account(worker, task, now - worker.startNanos);
      execution.fail(task, timedOut);
    }
  }

  private void escortStarvedArm(long now) {
    // An arm that is not open has no task to be found.
    for (int i = 0; i < 1 << 16 && graph.open(); i++) {
      dispatcher.collect(null);
    }
    Collection<Task> away = dispatcher.runningAway();
    // Arms that are on their way to other machines have a while to get there.
    stuckAwaySince = away.containsAll(lastAway) && !lastAway.isEmpty() ? stuckAwaySince : now;
    lastAway = List.copyOf(away);
    if (dispatcher.isFull()
        || workers.count(Role.BLOCKING) > 0
        || now - stuckAwaySince > STUCK_AWAY) {
      List<Task> running = workers.runningTasks();
      running.addAll(away);
      graph.starvedArm(running).ifPresent(dispatcher::escort);
    }
    nextArmSearch =
        after(now, ESCORT_STEP * Math.max(0, workers.count(Role.ESCORTING) - PROMPT_ESCORTS));
  }

  /** When to repeat a search that began at {@code start}. */
  private static long after(long start, long leastRest) {
    long end = System.nanoTime();
    return end + Math.max(leastRest, REST_PER_SEARCH * (end - start));
  }
}
