package dev.thunkgraph.strategies;

/**
 * A {@linkplain Engine.Builder#check check} has found stored results that running again does not
 * give. They have been {@linkplain Engine#forget forgotten}.
 */
public final class CheckException extends RuntimeException {

  public CheckException(String message) {
    super(message);
  }
}
