package dev.thunkgraph.reactors;

import dev.thunkgraph.reactors.runtime.DefinedInstance;
import dev.thunkgraph.reactors.runtime.EventSource;
import dev.thunkgraph.reactors.runtime.MutationTransaction;
import dev.thunkgraph.reactors.runtime.RunState;
import dev.thunkgraph.reactors.time.Ticks;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A handle by which any thread can schedule a physical action of one instance, at any time. */
public final class Inlet<T> {
  private final DefinedInstance instance;
  private final Action<T> action;

  /** The mutation that has made it, if one has. */
  private final @Nullable MutationTransaction maker;

  Inlet(DefinedInstance instance, Action<T> action, @Nullable MutationTransaction maker) {
    if (action.owner != instance.layout.type.declaration || !action.isPhysical) {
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
    RunState run = instance.run;
    EventSource eventSource = instance.eventSources[action.index];
    long due =
        Ticks.sum(
            run.physicalTime.getAsLong(), Ticks.sum(eventSource.delay, action.ticksOf(delay)));
    if (due == Ticks.NEVER) {
      return;
    }
    run.post(
        instance,
        () -> {
          if (maker != null && maker.isRefused()) {
            return;
          }
          Tag now = instance.localTag(action.mode);
          long ahead = Math.max(0, due - run.time);
          eventSource.schedule(Ticks.sum(now.time(), ahead), now.time(), now.microstep(), payload);
          if (run.recorder != null) {
            run.recorder.posted(instance, action.index, ahead, payload);
          }
        });
  }
}
