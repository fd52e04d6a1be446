package dev.thunkgraph.store;

/** What a store on disk is opened for. */
enum Access {
  READ,
  WRITE,
  /** Writing, with the {@link Reserve} to draw on. */
  UPKEEP,
  /** As {@link #UPKEEP}, and lost bookkeeping is rebuilt. */
  REPAIR
}
