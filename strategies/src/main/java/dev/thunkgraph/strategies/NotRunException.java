package dev.thunkgraph.strategies;

/** The cause with which a dry run fails each thunk whose operator would have had to run. */
public final class NotRunException extends RuntimeException {
  public NotRunException() {
    super("not run, since this is a dry run", null, false, false);
  }
}
