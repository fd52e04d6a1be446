package dev.thunkgraph.graph.history;

import java.util.Locale;

/** What became of a computation in a run. */
public enum Status {
  /** Its operator ran, and it has a value. */
  EXECUTED,
  /** Earlier work answered it, or something that needs it. */
  CACHED,
  /** It came to have the hash of another, and took that one's value. */
  LINKED,
  CANCELLED,
  /** Its operator threw, or it is part of a cycle. */
  FAILED,
  /** Something that it needed failed. */
  BLOCKED,
  /** Its operator was running where the record ends. */
  RUNNING,

  /** It was waiting where the record ends. */
  UNFINISHED;

  public boolean hasValue() {
    return this == EXECUTED || this == CACHED || this == LINKED;
  }

  /** In lower case. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
