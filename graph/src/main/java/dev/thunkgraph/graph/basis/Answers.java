package dev.thunkgraph.graph.basis;

import dev.thunkgraph.graph.term.AbstractOperator;
import dev.thunkgraph.hashing.Value;
import org.jspecify.annotations.Nullable;

/** A step of a {@link Trace}: questions to one asking operator, which all have values. */
public interface Answers {
  /** The operator that was asked. */
  @Nullable AbstractOperator<?> operator();

  int size();

  Value key(int i);

  @Nullable Value value(int i);
}
