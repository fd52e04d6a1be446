package dev.thunkgraph.graph.history;

import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.hashing.Hash;
import org.jspecify.annotations.Nullable;

/**
 * An operator, or a record or enum class, as a run knew it.
 *
 * @param kind null for a class, and for what live computations are instances of
 * @param position of the event that has the parts of its identity
 */
record RecordedCode(
    String name, Operator.@Nullable Kind kind, boolean auxiliary, Hash identity, long position) {
  static RecordedCode read(EventReader event) {
    boolean isOperator = event.type == Event.OPERATOR;
    return new RecordedCode(
        event.text(0),
        isOperator && !event.text(1).equals(Event.LIVE)
            ? Operator.Kind.valueOf(event.text(1))
            : null,
        isOperator && event.flag,
        event.hash(),
        event.position());
  }

  /** Whether its value is all that it gives, so that its computation goes no further. */
  boolean isFunction() {
    return kind == Operator.Kind.FUNCTION;
  }

  /** For an operator. */
  boolean isLive() {
    return kind == null;
  }

  boolean isAsking() {
    return kind == Operator.Kind.ASKING;
  }
}
