package dev.thunkgraph.cli.shared;

/**
 * Thrown for a mistake in the arguments or the input. The user sees its message, and no stack
 * trace.
 */
public final class UsageException extends RuntimeException {
  public UsageException(String message) {
    super(message);
  }
}
