package dev.thunkgraph.cluster.ignite;

import dev.thunkgraph.cluster.ClusterException;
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
  private volatile long lastUnpartitioned = System.nanoTime();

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

  /** Of two sides, the one with the earliest listed address stays. */
  private void probeForOtherSide() {
    if (!isProbing.compareAndSet(false, true)) {
      return;
    }
    try {
      Set<String> ours = grid.workerAddresses();
      List<InetSocketAddress> earlier =
          addresses.all().stream()
              .takeWhile(
                  address ->
                      !ours.contains(
                          address.getAddress().getHostAddress() + ":" + address.getPort()))
              .toList();
      if (!addresses.hasWorkerAmong(earlier)) {
        lastUnpartitioned = System.nanoTime();
      } else if (System.nanoTime() - lastUnpartitioned > PARTITION_NANOS) {
        grid.ended.complete(true);
      }
    } catch (InterruptedException | ClusterException noMember) {
      lastUnpartitioned = System.nanoTime();
    } finally {
      isProbing.set(false);
    }
  }
}
