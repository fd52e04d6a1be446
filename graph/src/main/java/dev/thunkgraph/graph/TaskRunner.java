package dev.thunkgraph.graph;

import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.UnencodableException;
import dev.thunkgraph.hashing.Value;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs tasks on the thread that made it, where {@link Content#current} and {@link Outside} work
 * until it is closed. It touches no graph, so many can run at once.
 */
public final class TaskRunner implements AutoCloseable {
  private static final ThreadLocal<@Nullable TaskRunner> CURRENT = new ThreadLocal<>();

  /** Stands between a running task and the owner of its graph. */
  public interface Owner {
    /**
     * Has the owner call {@link ExecutionGraph#ask}, and may wait for the answers.
     *
     * @return true if the task is running again, for the body to go on; false to unwind the body,
     *     so that whoever next takes the task starts it again
     */
    boolean ask(Task task);

    /** Has the owner call {@link ExecutionGraph#observe}, and returns what that gives. */
    int observe(Task task);
  }

  private static final Owner BY_HAND =
      new Owner() {
        @Override
        public boolean ask(Task task) {
          throw new IllegalStateException(task + " asks questions: run it with a TaskRunner");
        }

        @Override
        public int observe(Task task) {
          return task.status == Task.Status.RUNNING ? task.graph.generations.observe(task.node) : 0;
        }
      };

  final KeyHasher keys;
  final @Nullable StoreMemo memo;
  final Owner owner;
  private final Digest digest;
  private final @Nullable Content content;
  private @Nullable Sources sources;
  private @Nullable Task task;
  private Operator.Settings detachedSettings = Operator.Settings.DEFAULT;

  /** Whether a body with no task, and so with no trace, has tried to read the outside. */
  boolean wasRefused;

  /** What an {@link Observed} body with no task has reported. */
  Observed.@Nullable Reads detachedReads;

  public TaskRunner(Content content, StoreMemo memo, Owner owner) {
    this(content.digest(), content, memo, owner);
  }

  private TaskRunner(
      Digest digest, @Nullable Content content, @Nullable StoreMemo memo, Owner owner) {
    this.digest = digest;
    this.content = content;
    this.memo = memo;
    this.owner = owner;
    this.keys = new KeyHasher(digest);
    CURRENT.set(this);
  }

  /** The settings of the operator that this thread is running, for one that acts on them itself. */
  public static Operator.Settings currentSettings() {
    TaskRunner runner = current("An operator's settings are known");
    return runner.task != null ? runner.task.operator().settings() : runner.detachedSettings;
  }

  static TaskRunner beginDetached(Operator.Settings settings) {
    TaskRunner runner = current("A detached task runs");
    runner.detachedSettings = settings;
    runner.wasRefused = false;
    runner.detachedReads = null;
    return runner;
  }

  static Content currentContent() {
    TaskRunner runner = CURRENT.get();
    if (runner == null || runner.content == null) {
      throw new IllegalStateException(
          "Content.current() works only on the thread of a running operator: pass it on to other"
              + " threads, and use Engine.content() outside operators");
    }
    return runner.content;
  }

  private static TaskRunner current(String what) {
    TaskRunner runner = CURRENT.get();
    if (runner == null || (runner.owner == BY_HAND && runner.task == null)) {
      throw new IllegalStateException(what + " only on the thread of a running operator");
    }
    return runner;
  }

  /** The task of this thread, which is about to read the outside. */
  static Task observe() {
    TaskRunner runner = current("Outside works");
    Task task = runner.task;
    if (task == null) {
      runner.wasRefused = true;
      throw new IllegalStateException("Outside works only in an operator's own body");
    }
    task.observe(runner.owner);
    return task;
  }

  static void report(Supplier<Observed.Reads> reads) {
    TaskRunner runner = current("Outside works");
    if (runner.task == null) {
      runner.detachedReads = reads.get();
    } else {
      observe().setReads(reads.get());
    }
  }

  static Optional<String> textForTheseRoots(String sensor, String question) {
    TaskRunner runner = current("Outside works");
    Task task = runner.task;
    return task == null
        ? Optional.ofNullable((String) Outside.answerNow(sensor, question))
        : task.graph.check.text(sensor, question, task.observe(runner.owner));
  }

  /** Whether a result with this basis will do for the roots that demand the task. */
  boolean holds(Task asker, Basis basis) {
    if (!basis.needsCheck()) {
      return true;
    }
    int generation = asker.observe(owner);
    return generation != 0 && asker.graph.check.holds(basis, generation);
  }

  /**
   * What to give {@link ExecutionGraph#reduce}, prepared already so that the graph's owner need not
   * do that; or null if the owner has had an asking body unwound.
   */
  public @Nullable Thunk<?> run(Task next) throws Exception {
    Task beneath = task;
    task = next;
    try {
      return StateCheck.applies(next) ? performAndCheck(next) : next.perform(this);
    } finally {
      task = beneath;
    }
  }

  private @Nullable Thunk<?> performAndCheck(Task next) throws Exception {
    long began = System.nanoTime();
    Thunk<?> result = next.perform(this);
    if (result != null && next.graph.state.hasChanged(next, System.nanoTime() - began)) {
      next.observe(owner);
      next.restOn(Basis.UNCACHED);
    }
    return result;
  }

  static Thunk<?> runByHand(Task task) throws Exception {
    TaskRunner before = CURRENT.get();
    Digest digest = task.graph.digest;
    if (before != null && before.owner == BY_HAND && before.digest == digest) {
      return Objects.requireNonNull(before.run(task));
    }
    TaskRunner runner =
        new TaskRunner(digest, before == null ? null : before.content, null, BY_HAND);
    try {
      return Objects.requireNonNull(runner.run(task));
    } finally {
      CURRENT.set(before != null ? before : runner);
    }
  }

  /** A large result that is to be stored is hashed here, where many threads share that work. */
  Thunk<?> prepared(Thunk<?> result, Memo storedIn) {
    keys.prepare(result);
    if (result instanceof Constant<?> constant
        && HeldResults.isLarge(constant.value())
        && storedIn.keepsResults()) {
      keys.hash(constant.value());
    }
    return result;
  }

  Sources sources() {
    if (sources == null) {
      sources = new Sources(currentContent());
    }
    return sources;
  }

  @SuppressWarnings("unchecked") // The operator's own type parameters typed these arguments.
  static Thunk<?> invoke(Application<?> call) throws Exception {
    Operator operator = call.operator();
    Object body = operator.body();
    Object result;
    if (operator instanceof Operator1) {
      result = ((Operator.Function1<Object, ?>) body).apply(call.valueAt(0).get());
    } else if (operator instanceof Operator2) {
      result =
          ((Operator.Function2<Object, Object, ?>) body)
              .apply(call.valueAt(0).get(), call.valueAt(1).get());
    } else if (operator instanceof Operator3) {
      result =
          ((Operator.Function3<Object, Object, Object, ?>) body)
              .apply(call.valueAt(0).get(), call.valueAt(1).get(), call.valueAt(2).get());
    } else if (body instanceof BuiltIn builtIn) {
      result = builtIn.run(call);
    } else {
      throw new IllegalStateException(operator + " asks questions: run it with a TaskRunner");
    }
    if (operator.kind() != Operator.Kind.EXPANDING) {
      return new Constant<>(encodeResult(operator, result));
    }
    if (result == null) {
      throw new NullPointerException(operator + " returned null in place of a thunk");
    }
    return (Thunk<?>) result;
  }

  static Value encodeResult(Operator operator, @Nullable Object result) {
    try {
      return Value.of(result);
    } catch (UnencodableException e) {
      throw e.within("the result of " + operator);
    }
  }

  @Override
  public void close() {
    CURRENT.remove();
  }
}
