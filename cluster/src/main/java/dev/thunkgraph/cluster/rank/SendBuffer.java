package dev.thunkgraph.cluster.rank;

import dev.thunkgraph.cluster.actors.ActorHost;
import dev.thunkgraph.cluster.ignite.Rpc;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import java.util.concurrent.CancellationException;

/**
 * Batches the packets for one other rank. A packet is sent at once if none is in flight; otherwise
 * packets collect until that one arrives, so that many small ones cost one message.
 */
final class SendBuffer {
  private static final int FULL_BYTES = 1 << 18;
  private static final int WINDOW_BYTES = 32 << 20;

  private final Rpc rpc;
  private final RankLauncher.Address to;
  private ByteWriter gathered = new ByteWriter(256);
  private long underWay;

  SendBuffer(Rpc rpc, RankLauncher.Address to) {
    this.rpc = rpc;
    this.to = to;
  }

  synchronized void add(RankPacket packet) {
    try {
      while (underWay > WINDOW_BYTES) {
        wait();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("interrupted while sending");
    }
    packet.write(gathered);
    if (underWay == 0 || gathered.size() >= FULL_BYTES) {
      flush();
    }
  }

  private void flush() {
    byte[] bytes = gathered.toBytes();
    int size = bytes.length;
    gathered = new ByteWriter(256);
    underWay += size;
    // If that rank is gone, the submitter is about to stop this one.
    var unused =
        rpc.call(to.node(), new ActorHost.Post(to.actor(), bytes))
            .whenComplete((taken, thrown) -> onArrived(size));
  }

  private synchronized void onArrived(int size) {
    underWay -= size;
    if (gathered.size() > 0) {
      flush();
    }
    notifyAll();
  }
}
