package dev.thunkgraph.graph;

import dev.thunkgraph.graph.term.Definition;

/** An operator of three arguments. */
public final class Operator3<A, B, C, R> extends Configurable<Operator3<A, B, C, R>> {
  Operator3(Kind kind, Definition definition, Settings settings) {
    super(kind, definition, settings);
  }

  /**
   * Applies the operator to values, of which it takes a snapshot. Nothing runs yet.
   *
   * @throws dev.thunkgraph.hashing.UnencodableException if an argument is not a value
   */
  public Thunk<R> call(A a, B b, C c) {
    return new Application<>(this, encode(a, 1), encode(b, 2), encode(c, 3));
  }

  /** Applies the operator to the results of other thunks. Nothing runs yet. */
  public Thunk<R> apply(Thunk<? extends A> a, Thunk<? extends B> b, Thunk<? extends C> c) {
    return new Application<>(
        this,
        Application.asArgument(this, a),
        Application.asArgument(this, b),
        Application.asArgument(this, c));
  }

  @Override
  Operator3<A, B, C, R> copy(Definition definition, Settings settings) {
    return new Operator3<>(kind(), definition, settings);
  }
}
