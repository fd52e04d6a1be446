package dev.thunkgraph.reactors.lf.body;

import dev.thunkgraph.reactors.Child;
import dev.thunkgraph.reactors.Mutation;
import dev.thunkgraph.reactors.Port;

/**
 * A child or a bank, as a mutation in a {@code .lf} file sees it. The generated subclass has a
 * field for each port.
 */
public abstract class Handle {
  final Child child;

  protected Handle(Child child) {
    this.child = child;
  }

  public final String name() {
    return child.name();
  }

  @SuppressWarnings("unchecked")
  protected final <T> Terminal<T> $port(String name) {
    return new Terminal<>((Port<T>) child.port(name, Object.class));
  }

  protected final Child $member(Mutation mutation, int index) {
    return mutation
        .child(name() + "[" + index + "]")
        .orElseThrow(() -> new IndexOutOfBoundsException(name() + " has no member " + index));
  }

  @Override
  public String toString() {
    return name();
  }
}
