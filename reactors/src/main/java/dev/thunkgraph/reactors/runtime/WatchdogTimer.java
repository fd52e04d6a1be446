package dev.thunkgraph.reactors.runtime;

import dev.thunkgraph.store.threads.Threads;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;

/**
 * Runs the handlers of watchdogs whose time passes before the program reaches it. It has a thread
 * only while a watchdog is started.
 */
final class WatchdogTimer {
  /** The clock is read this often, since a tick may last any time. */
  private static final long POLL_NANOS = 5_000_000;

  private final RunState run;

  /** By the time at which they expire. */
  private final TreeMap<Long, Set<WatchdogSource.Expiry>> started = new TreeMap<>();

  private boolean isWatching;

  WatchdogTimer(RunState run) {
    this.run = run;
  }

  synchronized void add(WatchdogSource.Expiry expiry) {
    started.computeIfAbsent(expiry.tag.time(), unused -> new LinkedHashSet<>()).add(expiry);
    if (!isWatching) {
      isWatching = true;
      Threads.start("reactor-watchdogs", this::watch);
    }
  }

  synchronized void remove(WatchdogSource.Expiry expiry) {
    Set<WatchdogSource.Expiry> atItsTime = started.get(expiry.tag.time());
    if (atItsTime != null && atItsTime.remove(expiry) && atItsTime.isEmpty()) {
      started.remove(expiry.tag.time());
    }
  }

  private void watch() {
    // The time is that of the look before, which leaves a punctual program to run its own handlers.
    for (long time = -1; ; ) {
      LockSupport.parkNanos(POLL_NANOS);
      synchronized (this) {
        if (started.isEmpty() || run.hasEnded) {
          isWatching = false;
          return;
        }
        while (!started.isEmpty() && started.firstKey() <= time) {
          // A handler waits while a reaction of its instance runs, which must hold up no other.
          started
              .pollFirstEntry()
              .getValue()
              .forEach(expiry -> Threads.start("reactor-watchdog", expiry::handleEarly));
        }
      }
      time = run.physicalTime.getAsLong();
    }
  }
}
