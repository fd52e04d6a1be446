package dev.thunkgraph.graph;

import dev.thunkgraph.graph.term.Definition;

/** An operator of two arguments. */
public final class Operator2<A, B, R> extends Configurable<Operator2<A, B, R>> {
  Operator2(Kind kind, Definition definition, Settings settings) {
    super(kind, definition, settings);
  }

  /**
   * Applies the operator to values, of which it takes a snapshot. Nothing runs yet.
   *
   * @throws dev.thunkgraph.hashing.UnencodableException if an argument is not a value
   */
  public Thunk<R> call(A a, B b) {
    return new Application<>(this, encode(a, 1), encode(b, 2), null);
  }

  /** Applies the operator to the results of other thunks. Nothing runs yet. */
  public Thunk<R> apply(Thunk<? extends A> a, Thunk<? extends B> b) {
    return new Application<>(
        this, Application.asArgument(this, a), Application.asArgument(this, b), null);
  }

  @Override
  Operator2<A, B, R> copy(Definition definition, Settings settings) {
    return new Operator2<>(kind(), definition, settings);
  }
}
