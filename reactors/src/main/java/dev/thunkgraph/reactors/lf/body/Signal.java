package dev.thunkgraph.reactors.lf.body;

import dev.thunkgraph.reactors.Context;
import dev.thunkgraph.reactors.Lifecycle;
import dev.thunkgraph.reactors.Trigger;

/**
 * A trigger with no payload, as a body in a {@code .lf} file sees it: a timer, {@code startup},
 * {@code reset} or {@code shutdown}.
 */
public final class Signal {
  private final Context context;
  private final Trigger trigger;

  public Signal(Context context, Trigger trigger) {
    this.context = context;
    this.trigger = trigger;
  }

  /**
   * Takes a {@link Lifecycle} by name, since a user's variable could hide its qualified name in
   * generated code.
   */
  public Signal(Context context, String lifecycle) {
    this(context, Lifecycle.valueOf(lifecycle));
  }

  public boolean isPresent() {
    return context.isPresent(trigger);
  }
}
