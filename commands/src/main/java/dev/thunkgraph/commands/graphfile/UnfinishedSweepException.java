package dev.thunkgraph.commands.graphfile;

/**
 * In a run that keeps going, it blocks what needs a sweep of which an item has failed. That item's
 * own failure is the one to report.
 */
public final class UnfinishedSweepException extends RuntimeException {
  public UnfinishedSweepException() {
    super("an item has failed", null, true, false);
  }
}
