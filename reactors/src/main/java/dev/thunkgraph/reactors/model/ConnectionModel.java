package dev.thunkgraph.reactors.model;

import dev.thunkgraph.reactors.Connection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A connection that a class declares or a mutation makes.
 *
 * @param repeats whether the sources are repeated until every target has one
 * @param place the start of its error messages: where it is declared, or the empty string
 */
public record ConnectionModel(
    Connection declaration,
    int mode,
    List<PortReference> from,
    List<PortReference> to,
    @Nullable Delay delay,
    boolean repeats,
    String place) {
  @Override
  public String toString() {
    return declaration.toString();
  }
}
