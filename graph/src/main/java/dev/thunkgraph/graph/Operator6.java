package dev.thunkgraph.graph;

import dev.thunkgraph.graph.term.Definition;
import java.util.List;

/** An operator of six arguments. */
public final class Operator6<A, B, C, D, E, F, R>
    extends Configurable<Operator6<A, B, C, D, E, F, R>> {
  Operator6(Kind kind, Definition definition, Settings settings) {
    super(kind, definition, settings);
  }

  /**
   * Applies the operator to values, of which it takes a snapshot. Nothing runs yet.
   *
   * @throws dev.thunkgraph.hashing.UnencodableException if an argument is not a value
   */
  public Thunk<R> call(A a, B b, C c, D d, E e, F f) {
    return new Application<>(
        this,
        new Object[] {
          encode(a, 1), encode(b, 2), encode(c, 3), encode(d, 4), encode(e, 5), encode(f, 6)
        },
        null,
        null);
  }

  /** Applies the operator to the results of other thunks. Nothing runs yet. */
  public Thunk<R> apply(
      Thunk<? extends A> a,
      Thunk<? extends B> b,
      Thunk<? extends C> c,
      Thunk<? extends D> d,
      Thunk<? extends E> e,
      Thunk<? extends F> f) {
    return Application.of(this, List.of(a, b, c, d, e, f));
  }

  @Override
  Operator6<A, B, C, D, E, F, R> copy(Definition definition, Settings settings) {
    return new Operator6<>(kind(), definition, settings);
  }
}
