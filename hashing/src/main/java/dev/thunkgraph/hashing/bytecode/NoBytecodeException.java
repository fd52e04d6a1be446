package dev.thunkgraph.hashing.bytecode;

/** Some code cannot be analysed, so whatever can reach it is uncached. */
public final class NoBytecodeException extends RuntimeException {
  public NoBytecodeException(String className) {
    super("no bytecode can be read for " + className.replace('/', '.'));
  }

  public NoBytecodeException(Class<?> type, Throwable cause) {
    super(type.getName() + " cannot be initialised", cause);
  }
}
