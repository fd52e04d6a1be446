package dev.thunkgraph.graph.history;

import java.util.List;
import java.util.Optional;

/**
 * The differences between two thunks, values or trees.
 *
 * @param complete false if there is more than was asked for
 */
public record Changes(List<Change> list, boolean complete) {
  public static final Changes NONE = new Changes(List.of(), true);

  public boolean isEmpty() {
    return list.isEmpty() && complete;
  }

  /**
   * One difference between two thunks, values or trees.
   *
   * @param where the part of a thunk that it is in, such as "argument 2" or "operator add"; or
   *     empty
   * @param path its place in there: a file's path, a value's fields and indexes as in {@code
   *     Shape.points[2].x}, or a part of an identity such as {@code method Shapes.area(int)}
   * @param names the way to a place in a value, unquoted: the outermost record's simple name, and
   *     then each field, key and index, as in {@code [Shape, points, 2, x]}
   * @param before empty if it was added
   * @param after empty if it was removed
   */
  public record Change(
      Kind kind,
      String where,
      String path,
      List<String> names,
      Optional<String> before,
      Optional<String> after) {

    public enum Kind {
      /** A part of the identity of an operator, or of a record or enum class. */
      CODE,
      /** An entry of a tree. */
      FILE,
      /** A value, or a part of one. */
      VALUE,
      /**
       * Something that a run has read, and that no key holds. Its place is the sensor, or empty for
       * a command's inputs, and its path the question.
       */
      READ,
      /** Which thunk stands in some place. */
      THUNK
    }
  }
}
