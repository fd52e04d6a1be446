package dev.thunkgraph.reactors.lf.resolve;

import dev.thunkgraph.reactors.lf.javac.JavaType;
import java.util.Map;

/**
 * A reactor class with its type arguments applied, as a parent sees it: its parameters and ports.
 */
public sealed interface ReactorType permits Specialisation, ImportedObject.Export {
  record Parameter(JavaType type, boolean isRequired) {}

  record Port(JavaType type, boolean isInput, boolean isMultiport) {}

  /** Such as {@code Buffer<int>}. */
  String title();

  /** By name, in their order. */
  Map<String, Parameter> parameters();

  Map<String, Port> ports();
}
