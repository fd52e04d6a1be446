package dev.thunkgraph.graph;

import dev.thunkgraph.graph.term.Definition;

/** An operator of one argument. */
public final class Operator1<A, R> extends Configurable<Operator1<A, R>> {
  Operator1(Kind kind, Definition definition, Settings settings) {
    super(kind, definition, settings);
  }

  /**
   * Applies the operator to values, of which it takes a snapshot. Nothing runs yet.
   *
   * @throws dev.thunkgraph.hashing.UnencodableException if an argument is not a value
   */
  public Thunk<R> call(A a) {
    return new Application<>(this, encode(a, 1), null, null);
  }

  /** Applies the operator to the results of other thunks. Nothing runs yet. */
  public Thunk<R> apply(Thunk<? extends A> a) {
    return new Application<>(this, Application.asArgument(this, a), null, null);
  }

  @Override
  Operator1<A, R> copy(Definition definition, Settings settings) {
    return new Operator1<>(kind(), definition, settings);
  }
}
