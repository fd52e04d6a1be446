package dev.thunkgraph.reactors.model;

/**
 * A parameter of a class.
 *
 * @param index where its value stands in an instance's array of parameters
 * @param isStructural whether the width of a port or bank depends on it, here or in a descendant
 */
public record ParameterModel(String name, int index, Class<?> type, boolean isStructural) {
  @Override
  public String toString() {
    return name;
  }
}
