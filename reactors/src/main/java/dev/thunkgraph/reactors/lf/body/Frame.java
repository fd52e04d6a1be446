package dev.thunkgraph.reactors.lf.body;

import dev.thunkgraph.reactors.Body;
import dev.thunkgraph.reactors.Context;
import dev.thunkgraph.reactors.Tag;
import dev.thunkgraph.reactors.state.StaticVariables;
import java.time.Duration;

/**
 * The base class of a compiled reaction body, with the methods that every body can call. An object
 * lives for one run, and the generated subclass has a field for each name that the body uses.
 */
public abstract class Frame {
  private final Context context;

  protected Frame(Context context) {
    this.context = context;
  }

  /** Runs the body once, in a new frame. */
  protected abstract void $run(Context context) throws Exception;

  /**
   * A frame does not implement {@code Body} itself, since that {@code run} would hide a preamble's
   * method of the same name.
   */
  protected final Body<Context> $asBody() {
    return this::$run;
  }

  /** Logical time since the start. */
  public final Duration elapsed() {
    return context.elapsed();
  }

  public final long microstep() {
    return context.microstep();
  }

  public final Tag tag() {
    return context.tag();
  }

  /** Physical time since the start. */
  public final Duration physicalElapsed() {
    return Duration.ofNanos(context.physicalTime());
  }

  /** The instance, such as {@code main.workers[3]}. */
  public final String path() {
    return context.path();
  }

  /** Makes the next microstep the program's last. */
  public final void requestStop() {
    context.requestStop();
  }

  /** The initialiser of each generated class that has static variables calls this last. */
  public static void $initialised(Class<?> type) {
    StaticVariables.onInitialised(type);
  }
}
