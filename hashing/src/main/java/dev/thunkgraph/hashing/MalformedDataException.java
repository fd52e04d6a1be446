package dev.thunkgraph.hashing;

import dev.thunkgraph.hashing.text.ControlCharacters;

/** Bytes are not in their format. The message may quote them, with control characters escaped. */
public final class MalformedDataException extends RuntimeException {
  public MalformedDataException(String message) {
    super(ControlCharacters.escaped(message));
  }

  public MalformedDataException(String message, Throwable cause) {
    super(ControlCharacters.escaped(message), cause);
  }
}
