package dev.thunkgraph.graph.tasks;

import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.Constant;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Task;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.graph.keys.ClassFinder;
import dev.thunkgraph.graph.keys.KeyHasher;
import dev.thunkgraph.graph.keys.ThunkEncoding;
import dev.thunkgraph.graph.memo.Observed;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Value;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The work of a {@link Task} in a process that does not have its graph. */
public final class DetachedTask {
  private final Application<?> thunk;
  private Observed.@Nullable Reads reads;

  /**
   * What a body returned, as data.
   *
   * @param isExpansion whether the value describes a thunk to go on with
   */
  public record Result(Value value, boolean isExpansion) {

    /**
     * The result where {@code task} came from; empty if it names a class or an operator that is not
     * there.
     */
    public Optional<Thunk<?>> at(Task task) {
      Value bound = value.bind(new ClassFinder(task.thunk())).orElse(null);
      if (bound == null) {
        return Optional.empty();
      }
      if (!isExpansion) {
        return Optional.of(new Constant<>(bound));
      }
      return Optional.ofNullable(ThunkEncoding.decodeLast(bound));
    }
  }

  /** A call of a function or an expanding operator, on bound values. */
  public DetachedTask(Operator operator, List<Value> arguments) {
    this.thunk = operator.applyTo(arguments.toArray());
  }

  /** What {@link Task#key} would be in this process, with the code that it has loaded. */
  public Hash key(KeyHasher keys) {
    return keys.hash(thunk);
  }

  /** The operator reads the {@code Outside}, and so has to run where its graph is. */
  public static final class NotDetachableException extends Exception {
    NotDetachableException() {
      super("it reads the outside of the machine that it runs on");
    }
  }

  /** Calls the operator, on a thread that has a {@link TaskRunner}. */
  public Result run() throws Exception {
    TaskRunner runner = TaskRunner.beginDetached(thunk.operator().settings());
    Thunk<?> result;
    try {
      result = BodyCall.reduce(thunk);
    } catch (Exception e) {
      throw runner.wasRefused ? new NotDetachableException() : e;
    } finally {
      reads = runner.detachedReads;
    }
    if (runner.wasRefused) {
      throw new NotDetachableException();
    }
    if (result instanceof Constant<?> constant) {
      return new Result(constant.value(), false);
    }
    ThunkEncoding encoding = new ThunkEncoding(Long.MAX_VALUE);
    encoding.add((Application<?>) result);
    return new Result(encoding.toValue(), true);
  }

  /** What an {@link Observed} body read before it returned or threw. */
  public Optional<Observed.Reads> reads() {
    return Optional.ofNullable(reads);
  }
}
