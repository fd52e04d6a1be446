package dev.thunkgraph.store.client;

import dev.thunkgraph.store.protocol.Fields;
import dev.thunkgraph.store.protocol.Request;
import dev.thunkgraph.store.reductions.Winners;
import dev.thunkgraph.store.storage.Storage;

/** The winners of races, for a client. The owner holds them for as long as any thread here does. */
final class ClientWinners implements Winners {
  private final OwnerLink link;
  private final Storage storage;
  private volatile boolean areDistrusted;

  ClientWinners(OwnerLink link, Storage storage) {
    this.link = link;
    this.storage = storage;
  }

  @Override
  public long since() {
    return link.state().winnersSince();
  }

  @Override
  public long hold() {
    link.winnerHolds.incrementAndGet();
    try {
      storage.catchUp();
      return since();
    } catch (RuntimeException | Error e) {
      link.winnerHolds.decrementAndGet();
      throw e;
    }
  }

  /** What was derived from them must reach the owner while they still count. */
  @Override
  public void release() {
    boolean isLast;
    try {
      storage.flush();
    } finally {
      isLast = link.winnerHolds.decrementAndGet() == 0;
    }
    if (isLast) {
      link.call(Request.NOTHING, OwnerLink.NO_ARGUMENTS);
    }
  }

  @Override
  public void dropNow(boolean isLoss) {
    storage.flush();
    link.call(Request.DROP_WINNERS, out -> Fields.writeBoolean(out, isLoss));
  }

  @Override
  public long losses() {
    return link.state().lostWinners();
  }

  @Override
  public boolean use(long time) {
    if (!link.usesWinners && time >= since()) {
      link.usesWinners = true;
      link.call(Request.NOTHING, OwnerLink.NO_ARGUMENTS);
    }
    return time >= since();
  }

  @Override
  public void distrust() {
    if (!areDistrusted) {
      link.call(Request.DISTRUST_WINNERS, OwnerLink.NO_ARGUMENTS);
      areDistrusted = true;
    }
  }
}
