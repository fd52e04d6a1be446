package dev.thunkgraph.strategies;

import dev.thunkgraph.strategies.family.FamilyPart;
import dev.thunkgraph.strategies.family.FamilyRun;
import dev.thunkgraph.strategies.family.FamilyTask;
import dev.thunkgraph.strategies.family.Formulas;
import dev.thunkgraph.strategies.scheduler.WorkerThread;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Tasks that are described by formulas over a key, for graphs that are too large to write down. The
 * graph is never built: memory follows the tasks that are ready or partly fulfilled.
 *
 * <pre>{@code
 * TaskFamily.<Integer>builder("prefix")
 *     .indegree(i -> i == 0 ? 0 : 1)
 *     .task(i -> sums[i] = (i == 0 ? 0 : sums[i - 1]) + items[i])
 *     .successors((i, fulfil) -> { if (i + 1 < items.length) fulfil.accept(i + 1); })
 *     .build()
 *     .run(engine, List.of(0));
 * }</pre>
 *
 * <p>Tasks work by effect, and each sees all that its predecessors did. They are not memoized one
 * by one, but a family can be the body of an operator. Keys need {@code equals} and {@code
 * hashCode}. All functions but the task must be quick, since they are called one at a time.
 */
public final class TaskFamily<K> {
  /** The work for one key. */
  @FunctionalInterface
  public interface Body<K> extends FamilyTask<K> {
    @Override
    void run(K key) throws Exception;
  }

  private final Formulas<K> formulas;

  private TaskFamily(Formulas<K> formulas) {
    this.formulas = formulas;
  }

  public static <K> Builder<K> builder(String name) {
    return new Builder<>(Objects.requireNonNull(name));
  }

  /**
   * Runs the family on an engine's workers, and returns when no task is left.
   *
   * @param starts the keys of indegree 0, which are taken only as work runs short; any other key
   *     among them is fulfilled once
   * @return how many tasks ran
   * @throws TaskFamilyException if a task throws, or an indegree is found to be wrong
   * @throws java.util.concurrent.CancellationException if this thread is interrupted, or the engine
   *     is closed meanwhile
   */
  public long run(Engine engine, Iterable<? extends K> starts) {
    return WorkerThread.current() != null
        ? run(starts)
        : new FamilyRun<>(formulas, starts, engine.scheduler()).runOnWorkers();
  }

  /**
   * As {@link #run(Engine, Iterable)}, as part of an operator and on the engine that runs it.
   *
   * @throws IllegalStateException outside an operator
   */
  public long run(Iterable<? extends K> starts) {
    WorkerThread worker = WorkerThread.current();
    if (worker == null) {
      throw new IllegalStateException("outside an operator, run a family with run(engine, starts)");
    }
    return new FamilyRun<>(formulas, starts, worker.scheduler).lead();
  }

  /** One engine's share of this family, for a cluster. It takes the starts that are inside it. */
  public FamilyPart<K> part(
      Engine engine, Iterable<? extends K> starts, FamilyPart.Border<K> border) {
    return new FamilyPart<>(formulas, engine.scheduler(), starts, border);
  }

  /** Takes the formulas. The first three are required. */
  public static final class Builder<K> {
    private final String name;
    private @Nullable ToIntFunction<? super K> indegree;
    private @Nullable Body<? super K> task;
    private @Nullable BiConsumer<? super K, Consumer<K>> successors;
    private @Nullable ToIntFunction<? super K> mapping;
    private @Nullable Predicate<? super K> binding;
    private @Nullable ToIntFunction<? super K> priority;
    private @Nullable Function<? super K, String> keyName;
    private boolean checking;

    private Builder(String name) {
      this.name = name;
    }

    /** How many times a key must be fulfilled before its task runs. */
    public Builder<K> indegree(ToIntFunction<? super K> indegree) {
      this.indegree = indegree;
      return this;
    }

    public Builder<K> task(Body<? super K> task) {
      this.task = task;
      return this;
    }

    /** Is called after a key's task, and passes each key that this fulfils to the consumer. */
    public Builder<K> successors(BiConsumer<? super K, Consumer<K>> successors) {
      this.successors = successors;
      return this;
    }

    /** The thread that should run a key, modulo their number. An idle thread may still take it. */
    public Builder<K> mapping(ToIntFunction<? super K> mapping) {
      this.mapping = mapping;
      return this;
    }

    /** The keys that only their mapped thread may run, so that they never run at once. */
    public Builder<K> binding(Predicate<? super K> binding) {
      this.binding = binding;
      return this;
    }

    /** Among the ready keys of a thread, a higher one runs first. */
    public Builder<K> priority(ToIntFunction<? super K> priority) {
      this.priority = priority;
      return this;
    }

    /** What messages call a key. */
    public Builder<K> name(Function<? super K, String> keyName) {
      this.keyName = keyName;
      return this;
    }

    /** Remembers every key that became ready, so as to catch any indegree that is too low. */
    public Builder<K> checking(boolean checking) {
      this.checking = checking;
      return this;
    }

    /**
     * The family, which can be run any number of times.
     *
     * @throws IllegalStateException if a required formula is missing
     */
    public TaskFamily<K> build() {
      return new TaskFamily<>(
          new Formulas<>(
              name,
              required(indegree, "indegree"),
              required(task, "task"),
              required(successors, "successors"),
              binding == null ? mapping : required(mapping, "mapping to bind to"),
              binding,
              priority,
              checking,
              keyName));
    }

    private <T> T required(@Nullable T function, String what) {
      if (function == null) {
        throw new IllegalStateException("the family " + name + " has no " + what);
      }
      return function;
    }
  }
}
