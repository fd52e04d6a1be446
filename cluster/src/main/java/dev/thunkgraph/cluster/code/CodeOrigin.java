package dev.thunkgraph.cluster.code;

import java.util.Optional;

/**
 * Says whose class path must be sent to a worker along with a function: that of a class loader.
 *
 * @param type a class of it, from which those that were compiled in memory are found
 */
public record CodeOrigin(ClassLoader loader, Optional<Class<?>> type) {
  public static CodeOrigin of(Object closure) {
    return new CodeOrigin(closure.getClass().getClassLoader(), Optional.of(closure.getClass()));
  }
}
