package dev.thunkgraph.reactors;

import dev.thunkgraph.hashing.Value;
import org.jspecify.annotations.Nullable;

/**
 * The value of a port, variable, parameter or event, as the record of a run has it.
 *
 * @param value as {@link Value#view} gives it, so it needs none of the program's classes; null
 *     unless it is {@code RECORDED} or {@code REPLAYED}
 */
public record Reading(String name, Status status, @Nullable Object value) {
  private static final int WIDTH = 200;

  public enum Status {
    RECORDED,
    /** Pure reactions were run again to find it. */
    REPLAYED,
    /** The port is absent, or the variable has no value. */
    ABSENT,
    /** It is mutable or large, and could not be replayed. */
    NOT_RECORDED
  }

  @Override
  public String toString() {
    return name
        + switch (status) {
          case RECORDED, REPLAYED -> " = " + Value.print(value, WIDTH);
          case ABSENT -> ": absent";
          case NOT_RECORDED -> ": not recorded";
        };
  }
}
