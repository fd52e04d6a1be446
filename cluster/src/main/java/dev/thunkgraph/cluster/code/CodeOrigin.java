package dev.thunkgraph.cluster.code;

import java.util.Optional;

/**
 * The class loader whose class path must be sent to a worker along with a function.
 *
 * @param type one of that loader's classes, by which classes that were compiled in memory are found
 */
public record CodeOrigin(ClassLoader loader, Optional<Class<?>> type) {
  public static CodeOrigin of(Object closure) {
    return new CodeOrigin(closure.getClass().getClassLoader(), Optional.of(closure.getClass()));
  }
}
