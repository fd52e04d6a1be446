package dev.thunkgraph.hashing.code;

/**
 * The code that is loaded cannot be identified, as when a class file has been rewritten. The
 * message names the cause and the remedy.
 */
public final class FingerprintException extends IllegalArgumentException {
  public FingerprintException(String message) {
    super(message);
  }

  public FingerprintException(String message, Throwable cause) {
    super(message, cause);
  }
}
