package dev.thunkgraph.reactors;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** An event that a reactor schedules for itself. */
public final class Action<T> extends Element implements Trigger {
  /** What becomes of an event that is less than the spacing after the last accepted one. */
  public enum Policy {
    /** It moves to the first time that is allowed. */
    DEFER,
    /** It is discarded. */
    DROP,
    /** Its payload replaces that of the pending event; with none pending, it is deferred. */
    REPLACE,
    /** The pending event is cancelled, and this one keeps its time. */
    UPDATE
  }

  final Class<?> type;
  final boolean isPhysical;

  /** Its place among the timers and actions of its class. */
  final int index;

  TimeExpression delay = TimeExpression.ZERO;
  @Nullable TimeExpression spacing;
  Policy policy = Policy.DEFER;

  /** Null unless it is a watchdog. */
  @Nullable Reaction<Context> handler;

  Action(ReactorClass owner, String name, int id, int mode, Class<?> type, boolean isPhysical) {
    super(owner, name, id, mode);
    this.type = boxed(type);
    this.isPhysical = isPhysical;
    this.index = owner.events.size();
  }

  long ticksOf(Duration extra) {
    return checkDelay(TimeUnit.NANOSECONDS.convert(extra));
  }

  long checkDelay(long ticks) {
    if (ticks < 0) {
      throw owner.error(name + " is scheduled with a negative delay");
    }
    return ticks;
  }

  /** The minimum delay, to which each call adds its own. */
  public Action<T> delay(Duration delay) {
    return delay(Expression.of(delay));
  }

  public Action<T> delay(Expression<?> delay) {
    this.delay = owner.span(delay, "the delay of " + name);
    return this;
  }

  /** The least time between two events. With none, events for one tag pile up in microsteps. */
  public Action<T> spacing(Duration spacing, Policy policy) {
    return spacing(Expression.of(spacing), policy);
  }

  public Action<T> spacing(Expression<?> spacing, Policy policy) {
    this.spacing = owner.span(spacing, "the spacing of " + name);
    this.policy = policy;
    return this;
  }

  /**
   * Makes it a watchdog, and returns the handler, which may use state, schedule actions and enter
   * modes. Scheduling a watchdog starts it anew, and a delay that never ends stops it. The handler
   * runs as soon as the event's time has come in physical time, even while another reactor holds up
   * an earlier tag. What it asks for takes effect at the event's tag.
   */
  public Reaction<Context> watchdog() {
    owner.checkOpen();
    owner.hasWatchdogs = true;
    handler = new Reaction<>(owner, Reaction.OF_A_WATCHDOG, mode, false, List.of(this));
    return handler;
  }

  void seal() {
    if (handler == null) {
      return;
    }
    if (isPhysical || spacing != null || type != Boolean.class) {
      throw owner.error(
          "the watchdog " + name + " must be a logical action with no type or spacing");
    }
    if (!handler.sources.isEmpty() || handler.deadline != null) {
      throw owner.error(handler + " can have no source or deadline");
    }
    for (Element effect : handler.effects) {
      if (!(effect instanceof Action<?> action) || action.handler != null) {
        throw owner.error(
            handler
                + " cannot affect "
                + effect
                + ": do that in a reaction that "
                + name
                + " triggers");
      }
    }
    handler.seal();
  }
}
