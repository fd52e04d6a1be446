package dev.thunkgraph.reactors;

import java.util.Locale;

/** The triggers that every reactor has. */
public enum Lifecycle implements Trigger {
  /** The first tag of an instance, or of a mode. */
  STARTUP(Signals.STARTUP),
  /** The first tag after an enclosing mode is entered by reset. */
  RESET(Signals.RESET),
  /** The last tag of an instance. */
  SHUTDOWN(Signals.SHUTDOWN);

  final int signal;
  private final String text = name().toLowerCase(Locale.ROOT);

  Lifecycle(int signal) {
    this.signal = signal;
  }

  @Override
  public String toString() {
    return text;
  }
}
