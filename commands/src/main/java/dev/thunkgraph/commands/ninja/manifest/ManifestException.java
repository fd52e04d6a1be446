package dev.thunkgraph.commands.ninja.manifest;

/** A ninja build cannot go on because of what its files say. The message has place and cause. */
public final class ManifestException extends RuntimeException {
  public ManifestException(String message) {
    super(message);
  }
}
