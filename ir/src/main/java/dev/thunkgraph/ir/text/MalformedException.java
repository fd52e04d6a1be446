package dev.thunkgraph.ir.text;

/**
 * An input file cannot be parsed or lowered. It has a line but no path, since thunks know no paths;
 * the caller adds that.
 */
public final class MalformedException extends RuntimeException {
  private final int line;
  private final String problem;

  /** The line counts from 1, and is 0 in a binary file. */
  public MalformedException(int line, String problem) {
    super(line == 0 ? problem : "line " + line + ": " + problem, null, false, false);
    this.line = line;
    this.problem = problem;
  }

  public int line() {
    return line;
  }

  public String problem() {
    return problem;
  }
}
