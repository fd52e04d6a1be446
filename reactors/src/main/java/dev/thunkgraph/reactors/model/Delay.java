package dev.thunkgraph.reactors.model;

import java.util.function.ToLongFunction;

/**
 * A length of time that may depend on an instance's parameters: a delay, offset, period, spacing or
 * deadline. It is equal only to itself.
 */
public final class Delay {
  private final ToLongFunction<Object[]> ticks;

  /** Whether it counts from physical time, as that of a physical connection does. */
  public final boolean isPhysical;

  public Delay(ToLongFunction<Object[]> ticks, boolean isPhysical) {
    this.ticks = ticks;
    this.isPhysical = isPhysical;
  }

  public long ticks(Object[] parameters) {
    return ticks.applyAsLong(parameters);
  }
}
