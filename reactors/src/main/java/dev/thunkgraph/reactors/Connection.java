package dev.thunkgraph.reactors;

import com.google.common.base.Joiner;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Joins the channels of some ports, in order, to as many channels of others. */
public final class Connection {
  final ReactorClass owner;
  final int mode;
  final List<Port<?>> from;
  final List<Port<?>> to;
  @Nullable TimeExpression delay;
  boolean repeats;
  boolean isPhysical;
  @Nullable String place;

  Connection(
      ReactorClass owner, int mode, List<? extends Port<?>> from, List<? extends Port<?>> to) {
    this.owner = owner;
    this.mode = mode;
    this.from = List.copyOf(from);
    this.to = List.copyOf(to);
    this.from.forEach(port -> check(port, true));
    this.to.forEach(port -> check(port, false));
  }

  private void check(Port<?> port, boolean isSource) {
    owner.checkVisible(port, mode, this);
    if (port.isSource() != isSource) {
      throw owner.error(
          this
              + " cannot "
              + (isSource ? "start" : "end")
              + " at "
              + port
              + ": a connection leads from an input or a child's output, to an output or a child's"
              + " input");
    }
  }

  /** Delays each value. A delay of 0 is one microstep, and like any other it breaks a cycle. */
  public Connection after(Duration delay) {
    return after(Expression.of(delay));
  }

  public Connection after(Expression<?> delay) {
    this.delay = owner.span(delay, "the delay of " + this);
    return this;
  }

  /**
   * Makes it physical: a value arrives at the physical time when it was sent, plus the delay. It
   * breaks a cycle.
   */
  public Connection physical() {
    owner.checkOpen();
    isPhysical = true;
    delay = delay == null ? TimeExpression.ZERO : delay;
    return this;
  }

  /** Repeats the sources until every target has one. */
  public Connection repeated() {
    owner.checkOpen();
    repeats = true;
    return this;
  }

  /** Says where it is declared, for the messages of errors. */
  public Connection at(String place) {
    this.place = place + ": ";
    return this;
  }

  @Override
  public String toString() {
    return "the connection "
        + (repeats ? "(" + list(from) + ")+" : list(from))
        + (isPhysical ? " ~> " : " -> ")
        + list(to);
  }

  private static String list(List<Port<?>> ports) {
    return Joiner.on(", ").join(ports);
  }
}
