package dev.thunkgraph.hashing.code;

/** Some code cannot be analysed, so whatever can reach it is uncached. */
final class NoBytecodeException extends RuntimeException {
  NoBytecodeException(String className) {
    super("no bytecode can be read for " + className.replace('/', '.'));
  }

  NoBytecodeException(Class<?> type, Throwable cause) {
    super(type.getName() + " cannot be initialised", cause);
  }
}
