package dev.thunkgraph.graph;

/** The work that a {@link Context} was asked for has failed. The cause is what it threw. */
public final class UnansweredException extends RuntimeException {
  public UnansweredException(Application<?> question, Throwable cause) {
    super(question + " failed: " + cause, cause, false, false);
  }
}
