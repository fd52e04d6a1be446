package dev.thunkgraph.store;

/** The store could not do what was asked. The message is fit to show to a user. */
public final class StoreException extends RuntimeException {

  public StoreException(String message) {
    super(message);
  }

  public StoreException(String message, Throwable cause) {
    super(message, cause);
  }
}
