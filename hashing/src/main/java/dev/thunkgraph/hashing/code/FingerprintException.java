package dev.thunkgraph.hashing.code;

/** The code that is loaded cannot be told. The message names the cause, and the way out. */
public final class FingerprintException extends IllegalArgumentException {
  public FingerprintException(String message) {
    super(message);
  }

  public FingerprintException(String message, Throwable cause) {
    super(message, cause);
  }
}
