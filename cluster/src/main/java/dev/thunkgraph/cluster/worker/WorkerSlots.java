package dev.thunkgraph.cluster.worker;

import java.util.BitSet;
import java.util.concurrent.Semaphore;

/**
 * Limits how many operators a worker runs at once. Slots are numbered from 1, and given out in
 * order of request.
 */
final class WorkerSlots {
  private final Semaphore free;
  private final BitSet taken = new BitSet();

  WorkerSlots(int count) {
    this.free = new Semaphore(count, true);
  }

  /** One job's use of a slot. */
  final class Lease {
    private int number;
    private boolean isOver;

    /** Waits for a slot, unless it has one. */
    void begin() throws InterruptedException {
      if (number() != 0) {
        return;
      }
      free.acquire();
      synchronized (taken) {
        if (isOver) {
          free.release();
          throw new InterruptedException();
        }
        number = taken.nextClearBit(1);
        taken.set(number);
      }
    }

    /** Frees its slot, and lets it take no other. Any thread may call it, and more than once. */
    void end() {
      synchronized (taken) {
        if (!isOver && number != 0) {
          taken.clear(number);
          free.release();
        }
        isOver = true;
      }
    }

    /** 0 if it never had a slot. */
    int number() {
      synchronized (taken) {
        return number;
      }
    }
  }
}
