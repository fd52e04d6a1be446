package dev.thunkgraph.reactors.lf.body;

import dev.thunkgraph.reactors.Mutation;
import java.time.Duration;

/**
 * The base class of a compiled mutation body, which can also connect, disconnect and delete. The
 * edits apply together when the body returns.
 */
public abstract class MutationFrame extends Frame {
  private final Mutation mutation;

  protected MutationFrame(Mutation mutation) {
    super(mutation);
    this.mutation = mutation;
  }

  public final <T> void connect(Terminal<? extends T> from, Terminal<T> to) {
    mutation.connect(from.toConnect(), to.toConnect());
  }

  public final <T> void connect(Terminal<? extends T> from, Terminal<T> to, Duration after) {
    mutation.connect(from.toConnect(), to.toConnect(), after);
  }

  /** Removes the connections that end at a port. */
  public final void disconnect(Terminal<?> to) {
    mutation.disconnect(to.toConnect());
  }

  /** Disconnects a child or a whole bank, which shuts down at this tag. */
  public final void delete(Handle child) {
    mutation.delete(child.child);
  }
}
