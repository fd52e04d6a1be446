package dev.thunkgraph.properties;

import dev.thunkgraph.graph.Attempt;
import dev.thunkgraph.graph.ComputationId;
import dev.thunkgraph.graph.CycleException;
import dev.thunkgraph.graph.ExecutionGraph;

/** How a computation ends, or that it has not. */
sealed interface Outcome {
  /** A value is fleeting if it is made from a failure or an uncached run, and may not be stored. */
  record Gave(Object value, boolean isFleeting) implements Outcome {
    public Gave {
      value = withoutCause(value);
    }
  }

  enum Failed implements Outcome {
    THREW,
    CYCLE;

    static Failed by(Throwable cause) {
      return cause instanceof CycleException ? CYCLE : THREW;
    }
  }

  enum Unfinished implements Outcome {
    PENDING
  }

  /** Which of several causes comes first is a race, so the model does not tell them apart. */
  static Object withoutCause(Object value) {
    return value instanceof Attempt.Failed<?> ? new Attempt.Failed<>("", "") : value;
  }

  /** Nobody outside a graph can tell whether a value is fleeting, so this says no. */
  static Outcome of(ExecutionGraph graph, ComputationId id) {
    return switch (graph.state(id)) {
      case DONE -> new Gave(graph.value(id).orElseThrow().get(), false);
      case FAILED -> Failed.by(graph.failure(id).orElseThrow().firstThrown());
      default -> Unfinished.PENDING;
    };
  }

  default Outcome withFleeting(boolean isFleeting) {
    return this instanceof Gave gave ? new Gave(gave.value(), isFleeting) : this;
  }
}
