package dev.thunkgraph.reactors;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A physical action of one instance, for any thread to schedule at any time. */
public final class Inlet<T> {
  private final PlannedInstance instance;
  private final Action<T> action;

  /** The mutation that has made it, if one has. */
  private final @Nullable Mutation maker;

  Inlet(PlannedInstance instance, Action<T> action, @Nullable Mutation maker) {
    if (action.owner != instance.layout.type || !action.isPhysical) {
      throw instance.layout.type.error("it has no physical action " + action);
    }
    this.instance = instance;
    this.action = action;
    this.maker = maker;
  }

  /**
   * This does nothing once the instance is deleted or its execution has ended, or if the inlet is
   * from a mutation that was refused.
   */
  public void schedule(T value) {
    schedule(Duration.ZERO, value);
  }

  public void schedule(Duration delay, T value) {
    Object payload = action.checked(value, action.type);
    Run run = instance.run;
    Line line = instance.lines[action.index];
    long due =
        Ticks.sum(run.physicalTime.getAsLong(), Ticks.sum(line.delay, action.ticksOf(delay)));
    if (due == Ticks.NEVER) {
      return;
    }
    run.post(
        instance,
        () -> {
          if (maker != null && maker.isRefused) {
            return;
          }
          Tag now = instance.localTag(action.mode);
          long ahead = Math.max(0, due - run.time);
          line.schedule(Ticks.sum(now.time(), ahead), now.time(), now.microstep(), payload);
        });
  }
}
