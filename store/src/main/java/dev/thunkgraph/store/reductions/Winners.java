package dev.thunkgraph.store.reductions;

import dev.thunkgraph.store.records.Reduction;

/**
 * The winners of races, as each process on a store sees them. Its owner has {@link RaceWinners}.
 */
public interface Winners {
  /** What rests on a race counts only if it was written at this time or later. */
  long since();

  /** Whether a reduction that was written at {@code time} no longer counts. */
  default boolean isVoid(Reduction.Basis basis, long time) {
    return basis != Reduction.Basis.KEY && time < since();
  }

  /** Keeps a collection from dropping them until {@link #release}, and returns {@link #since}. */
  long hold();

  void release();

  /**
   * Drops them even if they are held.
   *
   * @param isLoss whether whoever holds them must start again
   */
  void dropNow(boolean isLoss);

  /** How many drops there have been for a loss, by any process. */
  long losses();

  /** Notes the use of a reduction that rests on a race, and says whether it still counts. */
  boolean use(long time);

  /**
   * Says that a reduction was not found where the store is damaged. It may be a winner, whose race
   * would now go another way. So the earlier ones stop counting, until a salvage drops them.
   *
   * @throws dev.thunkgraph.store.StoreException if it is too late for that
   */
  void distrust();
}
