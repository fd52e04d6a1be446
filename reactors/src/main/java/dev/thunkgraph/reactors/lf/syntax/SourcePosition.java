package dev.thunkgraph.reactors.lf.syntax;

import dev.thunkgraph.reactors.ProgramException;

/**
 * A position in a {@code .lf} file. Lines and columns count from 1, and a column is a code point.
 */
public record SourcePosition(String file, int line, int column) {
  public static SourcePosition startOf(String file) {
    return new SourcePosition(file, 1, 1);
  }

  /** The place after a stretch of text that starts here. */
  public SourcePosition after(CharSequence text, int start, int end) {
    int atLine = line;
    int atColumn = column;
    for (int i = start; i < end; i++) {
      if (text.charAt(i) == '\n') {
        atLine++;
        atColumn = 1;
      } else if (!Character.isLowSurrogate(text.charAt(i))) {
        atColumn++;
      }
    }
    return new SourcePosition(file, atLine, atColumn);
  }

  public ProgramException error(String problem) {
    return new ProgramException(this + ": " + problem);
  }

  /** Refuses a construct of Lingua Franca by name. */
  public ProgramException unsupported(String construct, String advice) {
    return error(construct + " is not supported" + (advice.isEmpty() ? "" : ": " + advice));
  }

  @Override
  public String toString() {
    return file + ":" + line + ":" + column;
  }
}
