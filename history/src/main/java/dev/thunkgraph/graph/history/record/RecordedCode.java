package dev.thunkgraph.graph.history.record;

import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.hashing.Hash;
import org.jspecify.annotations.Nullable;

/**
 * The name and identity of an operator, or of a record or enum class, as a run's record declares
 * it.
 *
 * @param kind null for a class, and for what live computations are instances of
 * @param uncached whether its results are never stored, or expire
 * @param position of the event that has the parts of its identity
 */
public record RecordedCode(
    String name,
    Operator.@Nullable Kind kind,
    boolean auxiliary,
    boolean uncached,
    Hash identity,
    long position) {
  static RecordedCode read(EventReader event) {
    boolean isOperator = event.type == EventType.OPERATOR;
    return new RecordedCode(
        event.text(0),
        isOperator && !event.text(1).equals(EventType.LIVE)
            ? Operator.Kind.valueOf(event.text(1))
            : null,
        isOperator && (event.operatorFlags & EventType.AUXILIARY) != 0,
        isOperator && (event.operatorFlags & EventType.UNCACHED) != 0,
        event.hash(),
        event.position());
  }

  /** Whether its value is all that it gives, so that its computation goes no further. */
  public boolean isFunction() {
    return kind == Operator.Kind.FUNCTION;
  }

  /** Whether this operator stands for a class of live computations, such as reactors. */
  public boolean isLive() {
    return kind == null;
  }

  public boolean isAsking() {
    return kind == Operator.Kind.ASKING;
  }
}
