package dev.thunkgraph.graph.nodes;

import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Task;
import dev.thunkgraph.graph.basis.Basis;
import dev.thunkgraph.hashing.Value;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A task as the graph's owner sees it: which node it is for, and how far it has come. */
public abstract class NodeTask implements Task {
  public enum Status {
    /** It would be ready, but its operator has as many calls under way as it may. */
    THROTTLED,
    READY,
    RUNNING,
    /** It has asked, and will be ready again once it has its answers. */
    WAITING,
    OVER
  }

  public final GraphNode node;

  /** The operator on values; null if the arguments are not all values yet. */
  public final @Nullable Application<?> call;

  public Status status = Status.READY;
  private final Application<?> thunk;

  public NodeTask(GraphNode node, @Nullable Application<?> call) {
    this.node = node;
    this.thunk = node.thunk();
    this.call = call;
  }

  @Override
  public Kind kind() {
    return Kind.RUN;
  }

  @Override
  public final Application<?> thunk() {
    return thunk;
  }

  @Override
  public final Operator operator() {
    return thunk.operator();
  }

  @Override
  public final List<Value> arguments() {
    Value[] values = new Value[call().arity()];
    Arrays.setAll(values, call()::valueAt);
    return List.of(values);
  }

  /** Whether it is beneath an arm of a race. For the graph's owner. */
  public final boolean isInRace() {
    return node.is(GraphNode.IN_RACE);
  }

  /** Whether large arguments are held for it. For the graph's owner. */
  public final boolean consumesLarge() {
    return node.extras != null && node.extras.held != null;
  }

  @Override
  public final String toString() {
    return (call != null ? call : thunk).toString();
  }

  public final Application<?> call() {
    if (call == null) {
      throw new IllegalStateException("the arguments of " + thunk + " are not all values yet");
    }
    return call;
  }

  public final boolean runsUsersCode() {
    return kind() == Kind.RUN || kind() == Kind.DECIDE;
  }

  /**
   * Whether it is a look-up or computes a key, after which its computation may turn out to need
   * work that is in the graph already.
   */
  public boolean isSearch() {
    return false;
  }

  /** What it rests on so far, if it is waiting for answers. */
  public Basis basisSoFar() {
    return Basis.NONE;
  }
}
