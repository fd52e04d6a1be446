package dev.thunkgraph.reactors.lf.resolve;

import dev.thunkgraph.reactors.lf.javac.JavaType;
import dev.thunkgraph.reactors.lf.syntax.SourcePosition;
import java.util.List;

/**
 * What the name of a reactor class refers to before type arguments are applied: a class in source,
 * or one in an imported object.
 */
interface ClassTemplate {
  /** The class with these type arguments. Equal arguments give the same object. */
  ReactorType specialise(List<JavaType> arguments, SourcePosition usedAt);
}
