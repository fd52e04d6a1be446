package dev.thunkgraph.graph.history;

import java.util.List;

/** A question names something that the store does not have. The message is fit for a user. */
public final class HistoryException extends RuntimeException {
  HistoryException(String message) {
    super(message);
  }

  /** The message, and under it a candidate on each line. */
  HistoryException(String message, List<String> candidates) {
    super(message + "\n  " + String.join("\n  ", candidates));
  }

  static HistoryException noComputation(Address address) {
    return new HistoryException("run " + address.run() + " has no computation " + address.id());
  }

  static HistoryException noRuns() {
    return new HistoryException("the store has no runs yet");
  }

  static HistoryException noRun(long run, List<Long> kept) {
    if (kept.isEmpty()) {
      return noRuns();
    }
    return new HistoryException(
        "there is no run "
            + run
            + ": the oldest that the store keeps is "
            + kept.get(0)
            + ", and the latest is "
            + kept.get(kept.size() - 1));
  }
}
