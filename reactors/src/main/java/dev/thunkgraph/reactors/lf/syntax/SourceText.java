package dev.thunkgraph.reactors.lf.syntax;

import dev.thunkgraph.reactors.ProgramException;

/** A piece of a {@code .lf} file with its position: a name, a type or some Java. */
public record SourceText(String text, SourcePosition place) {
  public ProgramException error(String problem) {
    return place.error(problem);
  }

  @Override
  public String toString() {
    return text;
  }
}
