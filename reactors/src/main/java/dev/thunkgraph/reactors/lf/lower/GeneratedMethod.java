package dev.thunkgraph.reactors.lf.lower;

import static java.util.stream.Collectors.joining;

import dev.thunkgraph.reactors.lf.javac.GeneratedClass;
import dev.thunkgraph.reactors.lf.javac.JavaSourceBuilder;
import dev.thunkgraph.reactors.lf.syntax.LfLimits;
import dev.thunkgraph.reactors.lf.syntax.SourcePosition;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The generated class for a body or a value, whose one static method the JSON form refers to.
 *
 * @param with the declarations that the method takes, by name
 */
record GeneratedMethod(GeneratedClass unit, List<String> with) {
  static final String METHOD = "$make";

  /** The method, as the JSON form names it. */
  String member() {
    return JavaSourceBuilder.PACKAGE + "." + unit.name + "#" + METHOD;
  }

  /** The method's parameters, {@code $0} and so on. */
  static String parameters(int count, SourcePosition place) {
    if (count > LfLimits.NAMES_IN_A_BODY) {
      throw place.error(
          "one piece of Java may use at most "
              + LfLimits.NAMES_IN_A_BODY
              + " of its reactor's names");
    }
    return IntStream.range(0, count).mapToObj(i -> "java.lang.Object $" + i).collect(joining(", "));
  }

  static String arguments(int count) {
    return IntStream.range(0, count).mapToObj(i -> "$" + i).collect(joining(", "));
  }
}
