package dev.thunkgraph.graph;

import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One go at an asking computation: its traces first, and then its body. Both put their questions
 * through the same methods, so whatever a trace has asked in vain is at hand for the body.
 */
final class AskingRun implements Context {
  /** Unwinds a body that has to wait. It has no stack trace, so one object serves all. */
  private static final class Suspension extends Error {
    Suspension() {
      super("an asking body must let this pass", null, false, false);
    }
  }

  @SuppressWarnings("StaticAssignmentOfThrowable")
  private static final Suspension SUSPENSION = new Suspension();

  private static final int ASKS_PER_STACK_CHECK = 64;

  private final TaskRunner runner;
  private final AskingTask task;
  private final Thread thread = Thread.currentThread();
  private int asks;
  private boolean isSuspended;
  boolean hasEnded;

  // The traces of one question mostly have one footprint.
  private @Nullable String lastPath;
  private byte[] lastEntry = StoredTrace.NO_ENTRY;

  // What one pass over the questions has gathered.
  private @Nullable Object firstStep;
  private @Nullable List<Object> laterSteps;
  private @Nullable Questions lastToOperators;
  private @Nullable Questions lastForThunks;
  private boolean isTraceable = true;
  private @Nullable Failure thrownFailure;
  private @Nullable Throwable thrownAs;
  @Nullable String footprint;
  Basis answersBasis = Basis.NONE;

  // How it ended.
  @Nullable Trace trace;

  /** Where the result came from, if no body ran. */
  Memo.@Nullable Entry reused;

  /** The earlier trace in memory that {@link #trace} takes the place of. */
  @Nullable Trace replaced;

  /** False if it took a trace by its footprint. */
  boolean hasAsked = true;

  int slot = StoredTraces.NEW;
  @Nullable Hash tracesKey;

  AskingRun(TaskRunner runner, AskingTask task) {
    this.runner = runner;
    this.task = task;
  }

  /** The result, or null if it has to wait and has left that to the graph. */
  @SuppressWarnings("unchecked") // Asking's type parameters typed the key.
  @Nullable Value run() throws Exception {
    Operator operator = task.operator();
    try {
      if (!task.mustRunBody && !operator.isNeverStored() && (reuseKept() || reuseStored())) {
        return isSuspended ? null : Objects.requireNonNull(trace).result;
      }
      task.mustRunBody = true;
      Object result =
          ((Operator.Function2<Context, Object, ?>) operator.body()).apply(this, key().get());
      if (isSuspended) {
        return null;
      }
      Value value = TaskRunner.encodeResult(operator, result);
      conclude(value);
      return value;
    } catch (Throwable thrown) {
      if (isSuspended) {
        return null;
      }
      throw thrown;
    } finally {
      hasEnded = true;
    }
  }

  private Value key() {
    return task.call().valueAt(1);
  }

  // Traces. These return true if one holds, or if the run is suspended.

  private boolean reuseKept() {
    for (Trace kept = task.earlierTraces; kept != null; kept = kept.older) {
      if (!runner.holds(task, kept.basis)) {
        continue;
      }
      replaced = kept;
      if (isUnchanged(kept.footprint, kept.entry)) {
        return takeUnasked(kept.takenBy(task.node));
      }
      if (kept.hasSteps() && replay(kept)) {
        return takeReplayed(kept.asEntry());
      }
      if (endPass()) {
        return true;
      }
    }
    replaced = null;
    return false;
  }

  private boolean reuseStored() {
    StoreMemo memo = runner.memo;
    if (memo == null || !task.mayHaveStoredTraces) {
      return false;
    }
    if (task.stored == null) {
      task.stored =
          new StoredTraces(memo, task.thunk(), runner.keys.ofTraces(task.operator(), key()));
    }
    for (int age = 0; age < task.stored.count(); age++) {
      StoredTrace stored = task.stored.get(age);
      if (stored == null || !runner.holds(task, stored.maker().basis())) {
        continue;
      }
      if (isUnchanged(stored.footprint(), stored.entry())) {
        return takeUnasked(stored.takenBy(task.node));
      }
      if (stored.replay(this, task.thunk(), memo, runner.keys)) {
        slot = stored.slot();
        return takeReplayed(stored.maker());
      }
      if (endPass()) {
        return true;
      }
    }
    return false;
  }

  private boolean replay(Trace kept) {
    for (int i = 0; i < kept.stepCount(); i++) {
      if (kept.step(i) instanceof Questions questions) {
        Questions now = ask(questions, false);
        if (now == null || !now.hasSameAnswers(questions)) {
          return false;
        }
      } else {
        Reading reading = (Reading) kept.step(i);
        Reading now = readAgain(reading.query, reading.path());
        if (now == null || !now.answer().equals(reading.answer())) {
          return false;
        }
      }
    }
    return true;
  }

  /** Forgets a pass that has shown a trace not to hold, unless it only has to wait. */
  private boolean endPass() {
    firstStep = null;
    laterSteps = null;
    lastToOperators = null;
    footprint = null;
    answersBasis = Basis.NONE;
    isTraceable = true;
    return isSuspended;
  }

  private boolean isUnchanged(@Nullable String path, byte @Nullable [] entry) {
    return entry != null && Arrays.equals(entry, entryAt(path));
  }

  private byte[] entryAt(@Nullable String path) {
    if (path == null) {
      return StoredTrace.NO_ENTRY;
    }
    if (!path.equals(lastPath)) {
      lastEntry = StoredTrace.bytesOf(runner.sources().at((Tree) task.tree.get(), path));
      lastPath = path;
    }
    return lastEntry;
  }

  private boolean takeUnasked(Trace taken) {
    trace = taken;
    reused = taken.asEntry();
    footprint = taken.footprint;
    hasAsked = false;
    return true;
  }

  private boolean takeReplayed(Memo.Entry maker) {
    reused = maker;
    task.restOn(maker.basis());
    conclude(((Constant<?>) maker.thunk()).value());
    return true;
  }

  private void conclude(Value result) {
    Basis own = task.basis();
    if (!isTraceable || !own.isStorable()) {
      return;
    }
    // The answers' own conditions are met again by asking, but not by comparing the footprint.
    byte[] entry = answersBasis.isConditional() ? null : entryAt(footprint);
    Basis basis = own.with(answersBasis.withoutConditions());
    Object steps = Trace.stepsOf(firstStep, laterSteps);
    trace = new Trace(task.node, result, steps, basis, footprint, entry, null);
    if (task.stored != null) {
      tracesKey = task.stored.key;
    } else if (!task.operator().isKnownSettled() || !key().isKnownSettled()) {
      tracesKey =
          task.graph.memo.keepsResults() ? runner.keys.ofTraces(task.operator(), key()) : null;
    }
    boolean isFirst =
        task.earlierTraces == null && (task.stored == null || task.stored.count() == 0);
    slot = isFirst ? StoredTraces.FIRST : slot;
  }

  // Steps.

  private void addStep(Object step) {
    if (firstStep == null) {
      firstStep = step;
    } else {
      laterSteps = laterSteps != null ? laterSteps : new ArrayList<>();
      laterSteps.add(step);
    }
  }

  List<Reading> readings() {
    List<Reading> readings = new ArrayList<>(0);
    if (firstStep instanceof Reading reading) {
      readings.add(reading);
    }
    for (Object step : laterSteps == null ? List.of() : laterSteps) {
      if (step instanceof Reading reading) {
        readings.add(reading);
      }
    }
    return readings;
  }

  private Reading read(Sources.Query query, String path) {
    try {
      Sources.Answer answer = runner.sources().answer((Tree) task.tree.get(), query, path);
      Reading reading = new Reading(query, path, Value.of(answer.value()), answer.footprint());
      footprint = Sources.merge(footprint, answer.footprint());
      addStep(reading);
      return reading;
    } catch (IllegalArgumentException badPath) {
      // A body may catch this, and it can come of a link, so the result rests on the whole tree.
      footprint = "";
      isTraceable = false;
      throw badPath;
    }
  }

  /** Null if the path is no good in this tree. */
  @Nullable Reading readAgain(Sources.Query query, String path) {
    try {
      return read(query, path);
    } catch (IllegalArgumentException badPath) {
      return null;
    }
  }

  /**
   * Answers from an earlier pass if that asked the same at this point, and else from the graph.
   *
   * @param isBlank whether {@code asked} has no answers, and can take them
   * @return null once the run is suspended
   */
  @Nullable Questions ask(Questions asked, boolean isBlank) {
    if (++asks % ASKS_PER_STACK_CHECK == 0) {
      StackCheck.requireRoom();
    }
    boolean isStep = asked.operator != null;
    Questions previous = isStep ? lastToOperators : lastForThunks;
    Questions batch = previous != null ? previous.next : isStep ? task.toOperators : task.forThunks;
    if (batch == null || !batch.asksTheSame(asked, runner.keys)) {
      batch = isBlank ? asked : asked.again();
      task.setPending(batch, runner.keys);
      if (previous != null) {
        previous.next = batch;
      } else if (isStep) {
        task.toOperators = batch;
      } else {
        task.forThunks = batch;
      }
      if (batch.size() > 0 && !runner.owner.ask(task)) {
        isSuspended = true;
        return null;
      }
    }
    if (isStep) {
      lastToOperators = batch;
      addStep(batch);
      footprint = Sources.merge(footprint, batch.footprint);
      answersBasis = answersBasis.with(batch.basis);
      isTraceable &= !batch.hasFailure();
    } else {
      lastForThunks = batch;
      task.restOn(batch.basis);
    }
    return batch;
  }

  /** The failure of a question that came into the body as {@code thrown}, if one did. */
  @Nullable Failure failureBehind(Throwable thrown) {
    return thrownAs == thrown ? thrownFailure : null;
  }

  // The body's side.

  private void checkUsable() {
    if (hasEnded) {
      throw new IllegalStateException(
          "the context of " + task.thunk().name() + " was used after its body had returned");
    }
    if (Thread.currentThread() != thread) {
      throw new IllegalStateException(
          "a context works only on its body's thread: use getAll for parallel work");
    }
    if (isSuspended) {
      throw SUSPENSION;
    }
  }

  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // The query fixes the type.
  private <T> T query(Sources.Query query, String path) {
    checkUsable();
    return (T) read(query, path).answer().get();
  }

  @Override
  public Optional<Blob> file(String path) {
    return query(Sources.Query.FILE, path);
  }

  @Override
  public Optional<Tree> folder(String path) {
    return query(Sources.Query.FOLDER, path);
  }

  @Override
  public Optional<List<String>> list(String path) {
    return query(Sources.Query.LIST, path);
  }

  @Override
  public boolean exists(String path) {
    return this.<Boolean>query(Sources.Query.EXISTS, path);
  }

  @Override
  @SuppressWarnings("unchecked") // Asking's type parameters typed the result.
  public <K, R> R get(Asking<K, R> operator, K key) {
    checkUsable();
    Questions answered = ask(new Questions(operator, new Object[] {operator.encode(key, 2)}), true);
    if (answered == null) {
      throw SUSPENSION;
    }
    return (R) valueOf(answered, 0);
  }

  @Override
  @SuppressWarnings("unchecked") // Asking's type parameters typed the results.
  public <K, R> List<R> getAll(Asking<K, R> operator, List<? extends K> keys) {
    checkUsable();
    Object[] encoded = new Object[keys.size()];
    int count = 0;
    for (K key : keys) {
      encoded[count++] = operator.encode(key, 2);
    }
    Questions answered = ask(new Questions(operator, encoded), true);
    if (answered == null) {
      throw SUSPENSION;
    }
    Object[] values = new Object[count];
    for (int i = 0; i < count; i++) {
      values[i] = valueOf(answered, i);
    }
    return (List<R>) List.of(values);
  }

  @Override
  public <T> T get(Thunk<T> thunk) {
    return this.<T>getAll(List.of(thunk)).get(0);
  }

  @Override
  @SuppressWarnings("unchecked") // A thunk's type is that of its value.
  public <T> List<T> getAll(List<? extends Thunk<? extends T>> thunks) {
    checkUsable();
    Object[] applications = thunks.stream().filter(Application.class::isInstance).toArray();
    Questions answered = ask(new Questions(null, applications), true);
    if (answered == null) {
      throw SUSPENSION;
    }
    List<Object> values = new ArrayList<>(thunks.size());
    int next = 0;
    for (Thunk<?> each : thunks) {
      values.add(
          each instanceof Constant<?> constant
              ? constant.value().get()
              : valueOf(answered, next++));
    }
    return (List<T>) List.copyOf(values);
  }

  private Object valueOf(Questions answered, int i) {
    Value value = answered.value(i);
    if (value != null) {
      return value.get();
    }
    Failure failure = answered.failure(i);
    Application<?> question =
        answered.operator == null
            ? answered.thunk(i)
            : answered.operator.question(task.tree, answered.key(i));
    RuntimeException thrown =
        failure.firstThrown() instanceof CycleException cycle
            ? cycle
            : new UnansweredException(question, failure.firstThrown());
    thrownFailure = failure;
    thrownAs = thrown;
    throw thrown;
  }
}
