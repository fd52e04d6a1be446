package dev.thunkgraph.cluster;

import org.jspecify.annotations.Nullable;

/**
 * Thrown when a cluster cannot be set up, reached or used. The message says why, and what to do.
 */
public final class ClusterException extends RuntimeException {
  public ClusterException(String message) {
    super(message);
  }

  public ClusterException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
