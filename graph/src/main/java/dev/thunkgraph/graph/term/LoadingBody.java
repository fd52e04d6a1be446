package dev.thunkgraph.graph.term;

import java.util.Optional;

/**
 * The body of an operator that runs code from other class loaders than its own, and may return
 * their classes.
 */
public interface LoadingBody {
  Optional<Class<?>> findClass(String name);
}
