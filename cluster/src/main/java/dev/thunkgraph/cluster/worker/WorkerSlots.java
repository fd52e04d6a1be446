package dev.thunkgraph.cluster.worker;

import dev.thunkgraph.graph.memo.Observed;
import dev.thunkgraph.strategies.queues.ResourceBudget;
import java.util.BitSet;
import java.util.concurrent.Semaphore;

/**
 * Limits how many operators a worker runs at once. Slots are numbered from 1, and given out in
 * order of request.
 */
final class WorkerSlots {
  private final Semaphore free;
  private final int count;

  /** In MiB. */
  private final int memory = (int) (ResourceBudget.memoryOfMachine() >> 20);

  private final Semaphore freeMemory = new Semaphore(memory, true);
  private final BitSet taken = new BitSet();

  WorkerSlots(int count) {
    this.count = count;
    this.free = new Semaphore(count, true);
  }

  /** One job's use of a slot. */
  final class Lease {
    private int number;
    private int cpusHeld;
    private int memoryHeld;
    private boolean isOver;

    /** Waits for a slot, unless it has one. */
    void begin() throws InterruptedException {
      begin(Observed.Resources.DEFAULT);
    }

    /** The same, with a slot for each of its processors, and its share of the machine's memory. */
    void begin(Observed.Resources needs) throws InterruptedException {
      if (number() != 0) {
        return;
      }
      int cpus = Math.min(count, needs.cpus());
      int mebibytes = (int) Math.min(memory, needs.memory() >> 20);
      if (mebibytes > 0) {
        freeMemory.acquire(mebibytes);
      }
      try {
        free.acquire(cpus);
      } catch (InterruptedException e) {
        freeMemory.release(mebibytes);
        throw e;
      }
      synchronized (taken) {
        if (isOver) {
          free.release(cpus);
          freeMemory.release(mebibytes);
          throw new InterruptedException();
        }
        cpusHeld = cpus;
        memoryHeld = mebibytes;
        number = taken.nextClearBit(1);
        taken.set(number);
      }
    }

    /** Frees its slot, and lets it take no other. Any thread may call it, and more than once. */
    void end() {
      synchronized (taken) {
        if (!isOver && number != 0) {
          taken.clear(number);
          free.release(cpusHeld);
          freeMemory.release(memoryHeld);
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
