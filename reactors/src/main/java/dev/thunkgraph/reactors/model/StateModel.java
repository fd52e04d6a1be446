package dev.thunkgraph.reactors.model;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A state variable.
 *
 * @param index its position among the variables of its class
 * @param resets whether a reset of its mode restores the initial value
 * @param initial computes a fresh initial value from an instance's parameters; null if it has none
 */
public record StateModel(
    String name,
    int index,
    int mode,
    Class<?> type,
    boolean resets,
    @Nullable Function<Object[], Object> initial) {
  @Override
  public String toString() {
    return name;
  }
}
