package dev.thunkgraph.graph;

import dev.thunkgraph.graph.term.Definition;
import java.util.List;

/** An operator over any number of arms, whose {@link Decider} may answer before the last one. */
public final class ShortCircuit<A, R> extends Configurable<ShortCircuit<A, R>> {
  ShortCircuit(Definition definition, Settings settings) {
    super(Kind.SHORT_CIRCUITING, definition, settings);
  }

  /** A thunk that is keyed by these arms as they are now, whichever of them decides it. */
  public Thunk<R> apply(List<? extends Thunk<? extends A>> arms) {
    return Application.of(this, arms);
  }

  @Override
  ShortCircuit<A, R> copy(Definition definition, Settings settings) {
    return new ShortCircuit<>(definition, settings);
  }
}
