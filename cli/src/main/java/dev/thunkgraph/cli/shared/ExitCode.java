package dev.thunkgraph.cli.shared;

/** The exit statuses of {@code thunk}. */
public final class ExitCode {
  public static final int DONE = 0;

  /** A computation or a check failed. */
  public static final int FAILED = 1;

  /** Bad usage or bad input. */
  public static final int USAGE = 2;

  public static final int INTERRUPTED = 130;

  private ExitCode() {}
}
