package dev.thunkgraph.reactors;

/** A reaction threw, which ends its execution. Checkpoints that were taken before stay good. */
public final class ReactionException extends RuntimeException {

  private final String path;
  private final transient Tag tag;

  public ReactionException(String message, String path, Tag tag, Throwable cause) {
    super(message, cause);
    this.path = path;
    this.tag = tag;
  }

  /** The instance, such as {@code main.workers[3]}. */
  public String path() {
    return path;
  }

  public Tag tag() {
    return tag;
  }
}
