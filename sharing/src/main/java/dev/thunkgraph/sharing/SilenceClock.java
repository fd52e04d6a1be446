package dev.thunkgraph.sharing;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Counts for how long requests have been under way with nothing coming or going. It counts ticks,
 * so that a process which was suspended blames nobody. Until the first answer it also leaves out
 * the ticks in which the requests were computing: on a busy machine, a new JVM may take seconds to
 * load the client and make its first TLS handshake.
 */
final class SilenceClock {
  private final Set<Thread> requesters = ConcurrentHashMap.newKeySet();
  private final AtomicInteger ticks = new AtomicInteger();
  private volatile boolean hasHeard;
  private long lastCpuNanos;

  /** This thread begins a request. */
  void enter() {
    requesters.add(Thread.currentThread());
  }

  void leave() {
    requesters.remove(Thread.currentThread());
  }

  boolean hasRequests() {
    return !requesters.isEmpty();
  }

  void onAnswer() {
    hasHeard = true;
    reset();
  }

  void reset() {
    ticks.set(0);
  }

  /** Gives the silent ticks so far. One thread at a time calls it. */
  int tick() {
    return !hasHeard && hasComputed() ? ticks.get() : ticks.incrementAndGet();
  }

  private boolean hasComputed() {
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    long before = lastCpuNanos;
    lastCpuNanos = 0;
    if (threads.isThreadCpuTimeSupported()) {
      for (Thread requester : requesters) {
        lastCpuNanos += threads.getThreadCpuTime(requester.getId());
      }
    }
    return lastCpuNanos > before;
  }
}
