package dev.thunkgraph.reactors.plan;

import dev.thunkgraph.reactors.model.Delay;
import org.jspecify.annotations.Nullable;

/**
 * One channel of a connection. Each end is an <em>endpoint</em>: a member's index and a slot of
 * that member, packed into a long.
 */
public final class Wire {
  private static final long SPREAD = 0x9e3779b97f4a7c15L;

  public final long from;
  public final long to;
  public final @Nullable Delay delay;
  public final int mode;

  public Wire(long from, long to, @Nullable Delay delay, int mode) {
    this.from = from;
    this.to = to;
    this.delay = delay;
    this.mode = mode;
  }

  public static long endpoint(int member, int slot) {
    return (long) member << 32 | slot;
  }

  public static int memberOf(long endpoint) {
    return (int) (endpoint >> 32);
  }

  public static int slotOf(long endpoint) {
    return (int) endpoint;
  }

  /**
   * Delays are compared by identity, so a new wire never inherits the values in flight on an old
   * one.
   */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Wire wire
        && from == wire.from
        && to == wire.to
        && delay == wire.delay
        && mode == wire.mode;
  }

  @Override
  public int hashCode() {
    return Long.hashCode((from * SPREAD + to) * SPREAD) + mode;
  }
}
