package dev.thunkgraph.store.reductions;

import dev.thunkgraph.store.errors.DamagedFileException;
import dev.thunkgraph.store.records.RecordKey;
import dev.thunkgraph.store.records.Reduction;
import dev.thunkgraph.store.storage.Storage;
import java.nio.ByteBuffer;

/**
 * Keeps the stored winners of races for as long as any result that was derived from them. The store
 * does not know which result came from which winner, so it drops them all in one step: every such
 * reduction written before a certain time counts as absent.
 */
public final class RaceWinners {
  private final Storage storage;

  /** Negative until it has been read. */
  private volatile long since = -1;

  private int holders;
  private boolean due;
  private long drops;

  /** Whether the drop that is due must not be taken back. */
  private boolean isAfterLoss;

  /** Whether this process has read or written a reduction that rests on a race. */
  private volatile boolean areInUse;

  private volatile boolean areDistrusted;

  public RaceWinners(Storage storage) {
    this.storage = storage;
  }

  /** Whether a reduction that was written at {@code time} no longer counts. */
  public boolean isVoid(Reduction.Basis basis, long time) {
    return basis != Reduction.Basis.KEY && time < since();
  }

  /** Returns how often the winners have been dropped since the store was opened. */
  synchronized long hold() {
    holders++;
    return drops;
  }

  synchronized void release() {
    holders--;
    if (due) {
      drop();
    }
  }

  /** Drops them now and returns true, or else as soon as nobody holds them. */
  public synchronized boolean drop() {
    due = true;
    if (holders > 0) {
      return false;
    }
    dropNow();
    return true;
  }

  /** Drops them even if they are held. Whoever holds them must start again. */
  synchronized void dropNow() {
    long time = Math.max(since(), storage.uses().tick());
    storage.put(RecordKey.WINNERS, ByteBuffer.allocate(8).putLong(time).array());
    since = time;
    due = false;
    isAfterLoss = false;
    drops++;
  }

  /** Cancels a drop that is waiting for the holders, unless it follows a loss. */
  public synchronized void cancelDrop() {
    due &= isAfterLoss;
  }

  /** As {@link #drop}, and for good: one of them may have been lost. */
  public synchronized void dropAfterLoss() {
    isAfterLoss = true;
    drop();
  }

  /** Notes the use of a reduction that rests on a race, and says whether it still counts. */
  boolean use(long time) {
    if (!areInUse) {
      synchronized (this) {
        areInUse = time >= since();
      }
    }
    return time >= since();
  }

  /**
   * Says that a reduction was not found where the store is damaged. It may be a winner, whose race
   * would now go another way. So the earlier ones stop counting, until a salvage drops them.
   *
   * @throws dev.thunkgraph.store.StoreException if it is too late for that
   */
  void distrust() {
    if (areDistrusted) {
      return;
    }
    synchronized (this) {
      if (areInUse && !areDistrusted) {
        throw new DamagedFileException("it may have held the winner of a race").forUser();
      }
      since = Math.max(since(), storage.uses().tick());
      areDistrusted = true;
    }
  }

  long since() {
    return since < 0 ? read() : since;
  }

  private synchronized long read() {
    if (since < 0) {
      byte[] record = storage.get(RecordKey.WINNERS);
      since = record == null ? 0 : ByteBuffer.wrap(record).getLong();
      storage.uses().advanceTo(since);
    }
    return since;
  }
}
