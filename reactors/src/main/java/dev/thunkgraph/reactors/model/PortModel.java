package dev.thunkgraph.reactors.model;

import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * An input or output, as its own class declares it.
 *
 * @param width computes the number of its channels from an instance's parameters
 * @param check returns a value that the port can carry, and throws for any other
 */
public record PortModel(
    int id,
    String name,
    boolean isInput,
    Class<?> type,
    Function<Object[], Object> width,
    UnaryOperator<Object> check) {
  @Override
  public String toString() {
    return name;
  }
}
