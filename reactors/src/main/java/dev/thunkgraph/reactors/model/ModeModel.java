package dev.thunkgraph.reactors.model;

/**
 * A mode of a class.
 *
 * @param isResumed whether any reaction enters it by history
 */
public record ModeModel(String name, int index, boolean isResumed) {
  /** The index that stands for the part of a class outside its modes. */
  public static final int NONE = -1;

  @Override
  public String toString() {
    return name;
  }
}
