package dev.thunkgraph.store.reductions;

import dev.thunkgraph.store.errors.DamagedFileException;
import dev.thunkgraph.store.records.RecordKey;
import dev.thunkgraph.store.storage.Storage;
import java.nio.ByteBuffer;

/**
 * Keeps the stored winners of races for as long as any result that was derived from them. The store
 * does not know which result came from which winner, so it drops them all in one step: every such
 * reduction written before a certain time counts as absent.
 */
public final class RaceWinners implements Winners {
  private final Storage storage;

  /** Negative until it has been read. */
  private volatile long since = -1;

  private int holders;
  private boolean due;
  private volatile long losses;

  /** Whether the drop that is due must not be taken back. */
  private boolean isAfterLoss;

  /** Whether this process or a client has read or written a reduction that rests on a race. */
  private volatile boolean areInUse;

  private volatile boolean areDistrusted;

  public RaceWinners(Storage storage) {
    this.storage = storage;
  }

  @Override
  public synchronized long hold() {
    holders++;
    return since();
  }

  @Override
  public synchronized void release() {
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
    dropNow(false);
    return true;
  }

  @Override
  public synchronized void dropNow(boolean isLoss) {
    long time = Math.max(since(), storage.uses().tick());
    long count = isLoss ? losses + 1 : losses;
    storage.put(RecordKey.WINNERS, ByteBuffer.allocate(16).putLong(time).putLong(count).array());
    since = time;
    losses = count;
    due = false;
    isAfterLoss = false;
    if (storage.isShared()) {
      // Clients learn of it at once, so no kill may take it back.
      storage.flush();
    }
  }

  @Override
  public long losses() {
    long unused = since();
    return losses;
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

  @Override
  public boolean use(long time) {
    if (!areInUse) {
      synchronized (this) {
        areInUse = time >= since();
      }
    }
    return time >= since();
  }

  @Override
  public void distrust() {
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

  @Override
  public long since() {
    return since < 0 ? read() : since;
  }

  private synchronized long read() {
    if (since < 0) {
      byte[] record = storage.get(RecordKey.WINNERS);
      losses = record == null || record.length < 16 ? 0 : ByteBuffer.wrap(record).getLong(8);
      since = record == null ? 0 : ByteBuffer.wrap(record).getLong();
      storage.uses().advanceTo(since);
    }
    return since;
  }
}
