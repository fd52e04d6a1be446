package dev.thunkgraph.reactors.lf.body;

import dev.thunkgraph.reactors.Action;
import dev.thunkgraph.reactors.Context;
import java.time.Duration;

/** A watchdog among the effects of a reaction in a {@code .lf} file. */
public final class WatchdogHandle {
  private final Context context;
  private final Action<Boolean> action;

  public WatchdogHandle(Context context, Action<Boolean> action) {
    this.context = context;
    this.action = action;
  }

  /** Starts it anew, to expire its timeout after this tag. */
  public void start() {
    start(Duration.ZERO);
  }

  /** As {@link #start()}, with this much more time. */
  public void start(Duration extra) {
    context.schedule(action, extra, true);
  }

  /** Stops it, unless it has expired already. */
  public void stop() {
    context.scheduleIn(action, Long.MAX_VALUE, true);
  }

  /** Whether it expires at this tag. */
  public boolean isPresent() {
    return context.isPresent(action);
  }
}
