package dev.thunkgraph.reactors;

/**
 * What {@link Launch#onFiring} reports when a reaction is about to run.
 *
 * @param reaction such as {@code reaction 2}, by its position in its class
 * @param isLate whether it has missed its deadline, so that the handler runs
 */
public record Firing(Tag tag, String path, String reaction, boolean isLate) {
  @Override
  public String toString() {
    return tag + " " + path + " " + reaction + (isLate ? " (late)" : "");
  }
}
