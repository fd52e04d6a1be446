package dev.thunkgraph.reactors.lf.body;

import dev.thunkgraph.reactors.Context;
import dev.thunkgraph.reactors.Mode;

/** A mode that a reaction in a {@code .lf} file may enter. */
public final class Transition {
  private final Context context;
  private final Mode mode;

  public Transition(Context context, Mode mode) {
    this.context = context;
    this.mode = mode;
  }

  /** Enters the mode after this tag. The last request wins. */
  public void set() {
    context.enter(mode);
  }
}
