package dev.thunkgraph.reactors.model;

import dev.thunkgraph.reactors.Lifecycle;

/** The lifecycle signals that a parent gives a child for one tag, as the bits of an int. */
public final class SignalBits {
  public static final int STARTUP = 1;
  public static final int RESET = 2;
  public static final int SHUTDOWN = 4;

  /**
   * The child is deleted or in an inactive mode: no event fires, and only shutdown reactions run.
   */
  public static final int DORMANT = 8;

  public static final int STARTUP_OR_RESET = STARTUP | RESET;
  public static final int DORMANT_SHUTDOWN = SHUTDOWN | DORMANT;

  private SignalBits() {}

  public static int of(Lifecycle signal) {
    return signal == Lifecycle.STARTUP ? STARTUP : signal == Lifecycle.RESET ? RESET : SHUTDOWN;
  }
}
