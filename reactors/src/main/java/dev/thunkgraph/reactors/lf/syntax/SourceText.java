package dev.thunkgraph.reactors.lf.syntax;

import dev.thunkgraph.reactors.ProgramException;

/** A name, a type or some Java, as it stands in a {@code .lf} file. */
public record SourceText(String text, SourcePosition place) {
  public ProgramException error(String problem) {
    return place.error(problem);
  }

  @Override
  public String toString() {
    return text;
  }
}
