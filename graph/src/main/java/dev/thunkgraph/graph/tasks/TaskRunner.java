package dev.thunkgraph.graph.tasks;

import dev.thunkgraph.graph.Constant;
import dev.thunkgraph.graph.Content;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Task;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.graph.basis.Basis;
import dev.thunkgraph.graph.basis.Sensors;
import dev.thunkgraph.graph.keys.KeyHasher;
import dev.thunkgraph.graph.memo.Memo;
import dev.thunkgraph.graph.memo.Observed;
import dev.thunkgraph.graph.memo.StoreMemo;
import dev.thunkgraph.graph.memo.ValueSizes;
import dev.thunkgraph.graph.nodes.NodeTask;
import dev.thunkgraph.graph.sources.CurrentContent;
import dev.thunkgraph.graph.sources.SourceReader;
import dev.thunkgraph.hashing.Digest;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs tasks on the thread that made it, where {@link Content#current} and {@code Outside} work
 * until it is closed. It touches no graph, so many can run at once.
 */
public final class TaskRunner implements AutoCloseable {
  private static final ThreadLocal<@Nullable TaskRunner> CURRENT = new ThreadLocal<>();

  /** The calls that a running task makes to the owner of its graph. */
  public interface Owner {
    /**
     * Has the owner call {@link dev.thunkgraph.graph.ExecutionGraph#ask}, and may wait for the
     * answers.
     *
     * @return true if the task is running again, for the body to go on; false to unwind the body,
     *     so that whoever next takes the task starts it again
     */
    boolean ask(RunnableTask task);

    /**
     * Has the owner call {@link dev.thunkgraph.graph.ExecutionGraph#observe}, and returns what that
     * gives.
     */
    int observe(RunnableTask task);
  }

  private static final Owner BY_HAND =
      new Owner() {
        @Override
        public boolean ask(RunnableTask task) {
          throw new IllegalStateException(task + " asks questions: run it with a TaskRunner");
        }

        @Override
        public int observe(RunnableTask task) {
          return task.status == NodeTask.Status.RUNNING
              ? task.environment.generations().observe(task.node)
              : 0;
        }
      };

  public final KeyHasher keys;
  public final @Nullable StoreMemo memo;
  public final Owner owner;
  private final Digest digest;

  private @Nullable SourceReader sources;
  private @Nullable RunnableTask task;
  private Operator.Settings detachedSettings = Operator.Settings.DEFAULT;

  /** Whether a body with no task, and so with no trace, has tried to read the outside. */
  boolean wasRefused;

  /** What an {@link Observed} body with no task has reported. */
  Observed.@Nullable Reads detachedReads;

  public TaskRunner(Content content, StoreMemo memo, Owner owner) {
    this(content.digest(), memo, owner);
    CurrentContent.set(content);
  }

  private TaskRunner(Digest digest, @Nullable StoreMemo memo, Owner owner) {
    this.digest = digest;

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

  /** The task that this thread is running; empty on a cluster's worker. */
  public static Optional<Task> currentTask() {
    return Optional.ofNullable(current("An operator's task is known").task);
  }

  static TaskRunner beginDetached(Operator.Settings settings) {
    TaskRunner runner = current("A detached task runs");
    runner.detachedSettings = settings;
    runner.wasRefused = false;
    runner.detachedReads = null;
    return runner;
  }

  private static TaskRunner current(String what) {
    TaskRunner runner = CURRENT.get();
    if (runner == null || (runner.owner == BY_HAND && runner.task == null)) {
      throw new IllegalStateException(what + " only on the thread of a running operator");
    }
    return runner;
  }

  /** The task of this thread, which is about to read the outside. */
  public static RunnableTask observe() {
    TaskRunner runner = current("Outside works");
    RunnableTask task = runner.task;
    if (task == null) {
      runner.wasRefused = true;
      throw new IllegalStateException("Outside works only in an operator's own body");
    }
    task.observe(runner.owner);
    return task;
  }

  /**
   * For an {@link Observed} body: says that it is about to read what only the submitter's machine
   * has. On a cluster's worker this throws, and the task goes back.
   */
  public static void requireOwnMachine() {
    observe();
  }

  /**
   * For an {@link Observed} body: says what its run has read. No root that comes after this call
   * takes the result on trust, so {@code reads} should make sure last that it is all still so.
   */
  public static void report(Supplier<Observed.Reads> reads) {
    TaskRunner runner = current("Outside works");
    if (runner.task == null) {
      runner.detachedReads = reads.get();
    } else {
      observe().setReads(reads.get());
    }
  }

  /**
   * For an {@link Observed} body: a sensor's text that is costly to find, as the roots under way
   * first found it. It goes into no trace. Empty if the sensor throws.
   */
  public static Optional<String> textForTheseRoots(String sensor, String question) {
    TaskRunner runner = current("Outside works");
    RunnableTask task = runner.task;
    return task == null
        ? Optional.ofNullable((String) Sensors.answerNow(sensor, question))
        : task.environment.check().text(sensor, question, task.observe(runner.owner));
  }

  /** Whether a result with this basis is valid for the roots that demand the task. */
  public boolean holds(RunnableTask asker, Basis basis) {
    if (!basis.needsCheck()) {
      return true;
    }
    int generation = asker.observe(owner);
    return generation != 0 && asker.environment.check().holds(basis, generation);
  }

  /**
   * What to give {@link dev.thunkgraph.graph.ExecutionGraph#reduce}, prepared already so that the
   * graph's owner need not do that; or null if the owner has had an asking body unwound.
   */
  public @Nullable Thunk<?> run(RunnableTask next) throws Exception {
    RunnableTask beneath = task;
    task = next;
    try {
      return StateCheck.applies(next) ? performAndCheck(next) : next.perform(this);
    } finally {
      task = beneath;
    }
  }

  /**
   * Takes a second look for a running task. If that finds the result, the graph takes it from there
   * when it is given {@link RunnableTask#NOTHING} for the task.
   */
  public boolean findsStored(LookupTask second) {
    RunnableTask beneath = task;
    task = second.asker();
    try {
      second.perform(this);
    } finally {
      task = beneath;
    }
    if (second.found != null) {
      second.asker().setAnsweredBy(second);
    }
    return second.found != null;
  }

  private @Nullable Thunk<?> performAndCheck(RunnableTask next) throws Exception {
    long began = System.nanoTime();
    Thunk<?> result = next.perform(this);
    if (result != null && next.environment.state().hasChanged(next, System.nanoTime() - began)) {
      next.observe(owner);
      next.restOn(Basis.UNCACHED);
    }
    return result;
  }

  static Thunk<?> runByHand(RunnableTask task) throws Exception {
    TaskRunner before = CURRENT.get();
    Digest digest = task.environment.digest();
    if (before != null && before.owner == BY_HAND && before.digest == digest) {
      return Objects.requireNonNull(before.run(task));
    }
    TaskRunner runner = new TaskRunner(digest, null, BY_HAND);
    try {
      return Objects.requireNonNull(runner.run(task));
    } finally {
      CURRENT.set(before != null ? before : runner);
    }
  }

  /** A large result that is to be stored is hashed here, where many threads share that work. */
  public Thunk<?> prepared(Thunk<?> result, Memo storedIn) {
    keys.prepare(result);
    if (result instanceof Constant<?> constant
        && ValueSizes.isLarge(constant.value())
        && storedIn.keepsResults()) {
      keys.hash(constant.value());
    }
    return result;
  }

  public SourceReader sources() {
    if (sources == null) {
      sources = new SourceReader(Content.current()::list);
    }
    return sources;
  }

  @Override
  public void close() {
    CURRENT.remove();
    CurrentContent.clear();
  }

  /** Whether its thread drives the graph by hand, and so must wait for what a task has begun. */
  boolean isByHand() {
    return owner == BY_HAND;
  }
}
