package dev.thunkgraph.graph.history;

import java.util.List;

/**
 * What differs between two things.
 *
 * @param complete false if there is more than was asked for
 */
public record Changes(List<Change> list, boolean complete) {
  static final Changes NONE = new Changes(List.of(), true);

  public boolean isEmpty() {
    return list.isEmpty() && complete;
  }
}
