package dev.thunkgraph.cluster.ignite;

import static java.util.stream.Collectors.toSet;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Detects that a worker has been split off from the rest of its cluster. Ignite keeps each side of
 * a network partition going, and never merges them; so one side must leave, and join anew.
 */
final class PartitionDetector {
  private static final long TICK_MILLIS = 250;
  private static final long PROBE_SECONDS = 5;

  /** A worker that is only joining has done so, or given up, by then. */
  private static final long PARTITION_NANOS =
      TimeUnit.MILLISECONDS.toNanos(IgniteSetup.JOIN_MILLIS + 5_000);

  private final Grid grid;
  private final ClusterAddresses addresses;
  private final AtomicBoolean isProbing = new AtomicBoolean();
  private volatile long lastTick = System.nanoTime();
  private volatile long weakerSince = System.nanoTime();
  private volatile long laterSince = weakerSince;

  private PartitionDetector(Grid grid, ClusterAddresses addresses) {
    this.grid = grid;
    this.addresses = addresses;
  }

  static void start(Grid grid, ClusterAddresses addresses) {
    PartitionDetector detector = new PartitionDetector(grid, addresses);
    var unused =
        grid.timer.scheduleWithFixedDelay(detector::tick, 0, TICK_MILLIS, TimeUnit.MILLISECONDS);
    unused =
        grid.timer.scheduleWithFixedDelay(
            () -> grid.pool.execute(detector::probeForOtherSide),
            PROBE_SECONDS,
            PROBE_SECONDS,
            TimeUnit.SECONDS);
  }

  /**
   * If this process was paused for longer than the failure timeout, the others count it as dead.
   */
  private void tick() {
    long now = System.nanoTime();
    if (now - lastTick > grid.folder.settings.failureTimeout().toNanos()) {
      grid.ended.complete(true);
    }
    lastTick = now;
  }

  /**
   * Of two sides, the one with more workers stays, and of equal ones that with the earliest listed
   * address. A side looks only at earlier addresses and at hosts where it has no worker, so the
   * smaller may not see the larger. The side without the earliest address then leaves after all.
   */
  private void probeForOtherSide() {
    if (!isProbing.compareAndSet(false, true)) {
      return;
    }
    try {
      Set<String> members = grid.workerAddresses();
      List<InetSocketAddress> all = addresses.all();
      List<InetSocketAddress> ours =
          all.stream()
              .filter(at -> members.contains(at.getAddress().getHostAddress() + ":" + at.getPort()))
              .toList();
      List<InetSocketAddress> earlier = all.stream().takeWhile(at -> !ours.contains(at)).toList();
      Set<InetAddress> hosts = ours.stream().map(InetSocketAddress::getAddress).collect(toSet());
      List<InetSocketAddress> theirs =
          addresses.workersAmong(
              all.stream()
                  .filter(at -> earlier.contains(at) || !hosts.contains(at.getAddress()))
                  .toList());
      boolean isLater = theirs.stream().anyMatch(earlier::contains);
      boolean isWeaker = theirs.size() > ours.size() || (theirs.size() == ours.size() && isLater);
      long now = System.nanoTime();
      weakerSince = isWeaker ? weakerSince : now;
      laterSince = isLater ? laterSince : now;
      if (now - weakerSince > PARTITION_NANOS || now - laterSince > 2 * PARTITION_NANOS) {
        grid.ended.complete(true);
      }
    } catch (InterruptedException closing) {
      // Nothing is left to decide.
    } finally {
      isProbing.set(false);
    }
  }
}
