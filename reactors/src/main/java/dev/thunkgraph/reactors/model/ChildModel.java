package dev.thunkgraph.reactors.model;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A declared child, or a bank of children.
 *
 * @param owner the class that declares it
 * @param width computes a bank's size from the parent's parameters; null for a single child
 * @param isRecursive whether it lies in a mode other than the initial one and can contain its
 *     parent's class. Such a child is freed when that mode is reset
 */
public record ChildModel(
    int id,
    String name,
    int mode,
    ClassModel owner,
    ClassModel type,
    @Nullable Function<Object[], Object> width,
    boolean isRecursive,
    ArgumentSource arguments) {
  /** Computes the parameters of a new instance of the child. */
  public interface ArgumentSource {
    /** With {@code onlyStructural}, the parameters that no width depends on may be left null. */
    Object[] evaluate(Object[] parentParameters, int bankIndex, boolean onlyStructural);
  }

  @Override
  public String toString() {
    return name;
  }
}
