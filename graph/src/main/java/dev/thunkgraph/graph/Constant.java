package dev.thunkgraph.graph;

import dev.thunkgraph.hashing.Value;
import java.util.Collections;
import java.util.List;

/** A thunk that is a value already. */
public final class Constant<T> implements Thunk<T> {
  private final Value value;

  public Constant(Value value) {
    this.value = value;
  }

  public Value value() {
    return value;
  }

  /** A value has no computation to label, so this is the same thunk. */
  @Override
  public Thunk<T> named(String label) {
    return this;
  }

  @Override
  public List<?> members() {
    return Collections.singletonList(value.get());
  }

  @Override
  public String toString() {
    return value.toString(Application.VALUE_WIDTH);
  }
}
