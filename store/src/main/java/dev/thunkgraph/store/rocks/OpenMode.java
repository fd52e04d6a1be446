package dev.thunkgraph.store.rocks;

/** What a store on disk is opened for. */
public enum OpenMode {
  READ,
  WRITE,
  /** Writing, with the {@link ReservedSpace} to draw on. */
  UPKEEP,
  /** As {@link #UPKEEP}, and lost bookkeeping is rebuilt. */
  REPAIR
}
