package dev.thunkgraph.reactors.lf.body;

import dev.thunkgraph.reactors.Child;
import dev.thunkgraph.reactors.Mutation;
import dev.thunkgraph.reactors.ReactorClass;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A reactor class that a mutation in a {@code .lf} file may instantiate. The generated subclass
 * adds {@code create}.
 *
 * @param <H> the handle of an instance of the class
 */
public abstract class Creator<H extends Handle> {
  private final Mutation mutation;
  private final ReactorClass type;

  protected Creator(Mutation mutation, ReactorClass type) {
    this.mutation = mutation;
    this.type = type;
  }

  protected abstract H $handle(Child child);

  /** Each argument is a parameter's name and then its value. */
  protected final H $create(String name, Object... arguments) {
    Map<String, Object> named = new HashMap<>();
    for (int i = 0; i < arguments.length; i += 2) {
      named.put((String) arguments[i], arguments[i + 1]);
    }
    return $handle(mutation.create(name, type, named));
  }

  /** The child of this class with this name, with the edits so far. */
  public final Optional<H> find(String name) {
    return mutation.child(name).filter(child -> child.type() == type).map(this::$handle);
  }

  /** The children of this class outside modes, oldest first, with the edits so far. */
  public final List<H> all() {
    return mutation.children().stream()
        .filter(child -> child.type() == type)
        .map(this::$handle)
        .toList();
  }
}
