package dev.thunkgraph.commands.graphfile;

/** A mistake in a graph file. The message names the file, the line and the mistake. */
public final class GraphFileException extends RuntimeException {
  private final boolean generated;

  public GraphFileException(String message, boolean generated) {
    super(message, null, true, false);
    this.generated = generated;
  }

  /** Whether a command wrote the file, and not the user. */
  public boolean isGenerated() {
    return generated;
  }
}
