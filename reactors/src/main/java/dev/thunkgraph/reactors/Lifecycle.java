package dev.thunkgraph.reactors;

import java.util.Locale;

/** The triggers that every reactor has. */
public enum Lifecycle implements Trigger {
  /** The first tag of an instance, or of a mode. */
  STARTUP,
  /** The first tag after an enclosing mode is entered by reset. */
  RESET,
  /** The last tag of an instance. */
  SHUTDOWN;

  private final String text = name().toLowerCase(Locale.ROOT);

  @Override
  public String toString() {
    return text;
  }
}
