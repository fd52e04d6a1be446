package dev.thunkgraph.reactors.lf.body;

import dev.thunkgraph.reactors.Action;
import dev.thunkgraph.reactors.Context;
import dev.thunkgraph.reactors.Inlet;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * An action, as a body in a {@code .lf} file sees it. The generated subclass adds {@code get} and
 * {@code schedule} with the payload's own type.
 */
public abstract class Event<T> {
  private final Context context;
  private final Action<T> action;
  private final @Nullable Inlet<T> inlet;

  /**
   * Makes one for a reaction.
   *
   * @param isInlet whether it is a physical action among the effects, which any thread may then
   *     schedule at any time
   */
  protected Event(Context context, Action<T> action, boolean isInlet) {
    this.context = context;
    this.action = action;
    this.inlet = isInlet ? context.inlet(action) : null;
  }

  public final boolean isPresent() {
    return context.isPresent(action);
  }

  protected final T $get() {
    return context.get(action);
  }

  protected final void $schedule(Duration delay, T value) {
    if (inlet != null) {
      inlet.schedule(delay, value);
    } else {
      context.schedule(action, delay, value);
    }
  }
}
