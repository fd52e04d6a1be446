package dev.thunkgraph.graph.history;

/** A computation of a run. It prints as {@code 3:17}, which {@link History#resolve} reads. */
public record Address(long run, long id) {
  @Override
  public String toString() {
    return run + ":" + id;
  }
}
