package dev.thunkgraph.reactors.model;

import java.util.function.ToLongFunction;

/**
 * A length of time that may depend on an instance's parameters: a delay, offset, period, spacing or
 * deadline. It is equal only to itself.
 */
public final class Delay {
  private final ToLongFunction<Object[]> ticks;

  public Delay(ToLongFunction<Object[]> ticks) {
    this.ticks = ticks;
  }

  public long ticks(Object[] parameters) {
    return ticks.applyAsLong(parameters);
  }
}
