package dev.thunkgraph.cluster;

import dev.thunkgraph.hashing.ByteWriter;
import java.util.concurrent.CancellationException;

/**
 * The letters for one other rank. One goes at once if none is on its way; otherwise they gather
 * until that arrives, so that many small ones cost one message.
 */
final class Outbox {
  private static final int FULL_BYTES = 1 << 18;
  private static final int WINDOW_BYTES = 32 << 20;

  private final Calls rpc;
  private final Ranks.Address to;
  private ByteWriter gathered = new ByteWriter(256);
  private long underWay;

  Outbox(Calls rpc, Ranks.Address to) {
    this.rpc = rpc;
    this.to = to;
  }

  synchronized void add(Letter packet) {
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
        rpc
            .call(to.node(), new Residents.Post(to.actor(), bytes))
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
