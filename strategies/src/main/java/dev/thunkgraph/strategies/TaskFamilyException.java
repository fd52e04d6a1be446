package dev.thunkgraph.strategies;

import org.jspecify.annotations.Nullable;

/** A task of a family has thrown, or the family's formulas do not agree. */
public final class TaskFamilyException extends RuntimeException {
  private final transient Object key;

  public TaskFamilyException(Object key, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.key = key;
  }

  /** The key that the message names first. */
  public Object key() {
    return key;
  }
}
