package dev.thunkgraph.graph.history;

import java.util.List;

/**
 * Thrown when a query names something that the store does not have. The message is fit for a user.
 */
public final class HistoryException extends RuntimeException {
  public HistoryException(String message) {
    super(message);
  }

  /** The message, and under it a candidate on each line. */
  public HistoryException(String message, List<String> candidates) {
    super(message + "\n  " + String.join("\n  ", candidates));
  }
}
