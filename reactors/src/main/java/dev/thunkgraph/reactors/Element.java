package dev.thunkgraph.reactors;

import dev.thunkgraph.hashing.state.Composite;
import java.lang.invoke.MethodType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The base of what a reactor class declares by name: a parameter, port, variable, timer, action or
 * child. It holds no instance's data, so bodies may capture it.
 */
public abstract class Element implements Composite {
  /**
   * The id of a handle that is no declaration, such as one channel of a port or a child that a
   * mutation created.
   */
  static final int UNDECLARED = 0;

  final ReactorClass owner;
  final String name;

  /** Its place among the elements of its class, from 1. */
  final int id;

  /** The index of the mode that it is in, or {@link Mode#NONE}. */
  final int mode;

  Element(ReactorClass owner, String name, int id, int mode) {
    this.owner = owner;
    this.name = name;
    this.id = id;
    this.mode = mode;
  }

  public final String name() {
    return name;
  }

  /** The class that a value of a declared type has at run time. A bare signal is {@code true}. */
  static Class<?> boxed(Class<?> type) {
    Class<?> boxed = type.isPrimitive() ? MethodType.methodType(type).wrap().returnType() : type;
    return boxed == Void.class ? Boolean.class : boxed;
  }

  /**
   * Returns the value if it has the given type, and throws otherwise. Generics cannot ensure that
   * for a program from a file.
   */
  final Object checked(@Nullable Object value, Class<?> type) {
    return value != null && value.getClass() == type ? value : checkedSubtype(value, type);
  }

  private Object checkedSubtype(@Nullable Object value, Class<?> type) {
    if (value == null || !type.isInstance(value)) {
      throw owner.error(
          name
              + " carries "
              + type.getName()
              + ", but is given "
              + (value == null ? "null" : value.getClass().getName()));
    }
    return value;
  }

  /** For fingerprints: the rest of a declaration is in its class's hash. */
  @Override
  public final List<?> members() {
    return List.of(toString());
  }

  @Override
  public String toString() {
    return name;
  }
}
