package dev.thunkgraph.graph.history;

/**
 * Identifies a computation by its run and its id in that run. It prints as {@code 3:17}, which
 * {@link History#resolve} reads.
 */
public record Address(long run, long id) {
  @Override
  public String toString() {
    return run + ":" + id;
  }
}
