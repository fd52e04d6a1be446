package dev.thunkgraph.graph.steps;

import dev.thunkgraph.hashing.Value;
import org.jspecify.annotations.Nullable;

/**
 * What a record has of the value in a port, variable or event.
 *
 * @param value null unless the form is {@code IMMUTABLE} or {@code FROZEN}
 */
public record CellValue(Form form, @Nullable Value value) {
  public static final CellValue EMPTY = new CellValue(Form.EMPTY, null);
  public static final CellValue UNRECORDED = new CellValue(Form.UNRECORDED, null);

  public enum Form {
    /** The cell has no value. */
    EMPTY,
    IMMUTABLE,
    /** A copy of a mutable object, which holds until a reaction next gets that. */
    FROZEN,
    /** The value is mutable or large. */
    UNRECORDED
  }
}
