package dev.thunkgraph.reactors.lf.body;

import dev.thunkgraph.reactors.Context;
import dev.thunkgraph.reactors.Port;
import dev.thunkgraph.reactors.ProgramException;
import dev.thunkgraph.reactors.state.MutableValues;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One channel of a port that the reaction declares. The generated subclass adds {@code get} and
 * {@code set} with the port's own type, so that an {@code int} is never compared by identity.
 */
public abstract class Channel<T> extends Terminal<T> {
  protected final Context $context;

  /**
   * The copies that this run of a reaction has made, by channel. Null unless the input is mutable.
   */
  @Nullable Map<Integer, T> copies;

  protected Channel(Context context, Port<T> port, int channel) {
    super(port, channel);
    this.$context = context;
  }

  /** Another channel of a port of the same type. */
  protected abstract Channel<T> $at(Port<T> port, int channel);

  public final boolean isPresent() {
    return channel == WHOLE ? $context.isPresent(port) : $context.isPresent(port, channel);
  }

  /** Makes it a mutable input, whose value the reaction gets a copy of. */
  public static <C extends Channel<?>> C $mutable(C input) {
    ((Channel<?>) input).copies = new HashMap<>();
    return input;
  }

  protected final T $get() {
    T value = channel == WHOLE ? $context.get(port) : $context.get(port, channel);
    return copies == null ? value : copyOf(value, copies);
  }

  @SuppressWarnings("unchecked")
  private T copyOf(T value, Map<Integer, T> made) {
    try {
      return made.computeIfAbsent(channel, unused -> (T) MutableValues.copyToChange(value));
    } catch (IllegalArgumentException e) {
      throw new ProgramException(
          "the mutable input " + this + " cannot be copied: " + e.getMessage(), e);
    }
  }

  protected final void $set(T value) {
    if (channel == WHOLE) {
      $context.set(port, value);
    } else {
      $context.set(port, channel, value);
    }
  }
}
