package dev.thunkgraph.graph.asking;

import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.Asking;
import dev.thunkgraph.graph.Constant;
import dev.thunkgraph.graph.Context;
import dev.thunkgraph.graph.CycleException;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.graph.UnansweredException;
import dev.thunkgraph.graph.basis.Answers;
import dev.thunkgraph.graph.basis.Basis;
import dev.thunkgraph.graph.memo.Memo;
import dev.thunkgraph.graph.memo.SharedResults;
import dev.thunkgraph.graph.memo.StoreMemo;
import dev.thunkgraph.graph.memo.StoredTrace;
import dev.thunkgraph.graph.memo.StoredTraces;
import dev.thunkgraph.graph.nodes.NodeFailure;
import dev.thunkgraph.graph.sources.SourceRead;
import dev.thunkgraph.graph.sources.SourceReader;
import dev.thunkgraph.graph.tasks.BodyCall;
import dev.thunkgraph.graph.tasks.TaskRunner;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.store.cache.SharedCache;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One pass over an asking computation, and the {@link Context} that its body sees. It first tries
 * to reuse an earlier trace, by asking that trace's questions again, and runs the body only if none
 * holds. The answers that a trace got are kept for the body.
 */
public final class AskingRun implements Context, StoredTrace.Asker {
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
  public boolean hasEnded;

  // The traces of one question mostly have one footprint.
  private @Nullable String lastPath;
  private byte[] lastEntry = StoredTrace.NO_ENTRY;

  // What one pass over the questions has gathered.
  private @Nullable Object firstStep;
  private @Nullable List<Object> laterSteps;
  private @Nullable QuestionBatch lastToOperators;
  private @Nullable QuestionBatch lastForThunks;
  private boolean isTraceable = true;
  private @Nullable NodeFailure thrownFailure;
  private @Nullable Throwable thrownAs;
  public @Nullable String footprint;
  public Basis answersBasis = Basis.NONE;

  // How it ended.
  public @Nullable KeptTrace trace;

  /** Where the result came from, if no body ran. */
  public Memo.@Nullable Entry reused;

  /** The earlier trace in memory that {@link #trace} takes the place of. */
  public @Nullable KeptTrace replaced;

  /** False if it took a trace by its footprint. */
  public boolean hasAsked = true;

  public int slot = StoredTraces.NEW;
  public @Nullable Hash tracesKey;

  AskingRun(TaskRunner runner, AskingTask task) {
    this.runner = runner;
    this.task = task;
  }

  /** The result, or null if it has to wait and has left that to the graph. */
  @SuppressWarnings("unchecked") // Asking's type parameters typed the key.
  @Nullable Value run() throws Exception {
    Operator operator = task.operator();
    try {
      if (!task.mustRunBody && !operator.isNeverStored() && reuseAny()) {
        return isSuspended ? null : Objects.requireNonNull(trace).result;
      }
      task.mustRunBody = true;
      Object result =
          ((Operator.Function2<Context, Object, ?>) operator.body()).apply(this, key().get());
      if (isSuspended) {
        return null;
      }
      Value value = BodyCall.encodeResult(operator, result);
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

  private boolean reuseAny() {
    return (task.shared == null && (reuseKept() || reuseStored())) || reuseShared();
  }

  private boolean reuseKept() {
    for (KeptTrace kept = task.earlierTraces; kept != null; kept = kept.older) {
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
      if (reuse(task.stored.get(age), memo, () -> true)) {
        return true;
      }
    }
    return false;
  }

  private boolean reuseShared() {
    StoreMemo memo = runner.memo;
    SharedResults shared = memo == null ? null : memo.shared();
    if (memo == null || shared == null) {
      return false;
    }
    if (task.shared == null) {
      if (!shared.mayAnswer(task.thunk(), true, false)) {
        return false;
      }
      task.shared =
          shared.find(task.operator(), true, runner.keys.ofTraces(task.operator(), key()));
    }
    if (suspendsFor(task.shared)) {
      return true;
    }
    for (SharedCache.Result result : task.shared.join()) {
      if (reuse(shared.traceOf(result, task.thunk()), memo, () -> isSecured(result, shared))) {
        return true;
      }
    }
    return false;
  }

  /** False also while its content is on its way, for which the run is then suspended. */
  private boolean isSecured(SharedCache.Result result, SharedResults shared) {
    CompletableFuture<Boolean> secured = task.securing(result.value(), shared);
    return !suspendsFor(secured) && secured.join();
  }

  private boolean suspendsFor(CompletableFuture<?> answer) {
    if (!answer.isDone()) {
      task.resumeAfter(answer);
      isSuspended = true;
    }
    return isSuspended;
  }

  private boolean reuse(@Nullable StoredTrace stored, StoreMemo memo, BooleanSupplier mayTake) {
    if (stored == null || !runner.holds(task, stored.maker().basis())) {
      return false;
    }
    if (isUnchanged(stored.footprint(), stored.entry())) {
      return mayTake.getAsBoolean() ? takeUnasked(KeptTrace.of(stored, task.node)) : isSuspended;
    }
    if (stored.replay(this, task.thunk(), memo, runner.keys) && mayTake.getAsBoolean()) {
      slot = stored.slot();
      return takeReplayed(stored.maker());
    }
    return endPass();
  }

  private boolean replay(KeptTrace kept) {
    for (int i = 0; i < kept.stepCount(); i++) {
      if (kept.step(i) instanceof QuestionBatch questions) {
        QuestionBatch now = ask(questions, false);
        if (now == null || !now.hasSameAnswers(questions)) {
          return false;
        }
      } else {
        SourceRead reading = (SourceRead) kept.step(i);
        SourceRead now = readAgain(reading.query, reading.path());
        if (now == null || !now.answer().equals(reading.answer())) {
          return false;
        }
      }
    }
    return true;
  }

  /** Discards what a pass over a trace has gathered, and returns whether the run is suspended. */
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

  private boolean takeUnasked(KeptTrace taken) {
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
    Object steps = KeptTrace.stepsOf(firstStep, laterSteps);
    trace = new KeptTrace(task.node, result, steps, basis, footprint, entry, null);
    if (task.stored != null) {
      tracesKey = task.stored.key;
    } else if (!task.operator().isKnownSettled() || !key().isKnownSettled()) {
      tracesKey =
          task.environment.memo().keepsResults()
              ? runner.keys.ofTraces(task.operator(), key())
              : null;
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

  public List<SourceRead> readings() {
    List<SourceRead> readings = new ArrayList<>(0);
    if (firstStep instanceof SourceRead reading) {
      readings.add(reading);
    }
    for (Object step : laterSteps == null ? List.of() : laterSteps) {
      if (step instanceof SourceRead reading) {
        readings.add(reading);
      }
    }
    return readings;
  }

  private SourceRead read(SourceReader.Query query, String path) {
    try {
      SourceReader.Answer answer = runner.sources().answer((Tree) task.tree.get(), query, path);
      SourceRead reading =
          new SourceRead(query, path, Value.of(answer.value()), answer.footprint());
      footprint = SourceReader.merge(footprint, answer.footprint());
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
  @Override
  public @Nullable SourceRead readAgain(SourceReader.Query query, String path) {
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
  private @Nullable QuestionBatch ask(QuestionBatch asked, boolean isBlank) {
    if (++asks % ASKS_PER_STACK_CHECK == 0) {
      StackCheck.requireRoom();
    }
    boolean isStep = asked.operator != null;
    QuestionBatch previous = isStep ? lastToOperators : lastForThunks;
    QuestionBatch batch =
        previous != null ? previous.next : isStep ? task.toOperators : task.forThunks;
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
      footprint = SourceReader.merge(footprint, batch.footprint);
      answersBasis = answersBasis.with(batch.basis);
      isTraceable &= !batch.hasFailure();
    } else {
      lastForThunks = batch;
      task.restOn(batch.basis);
    }
    return batch;
  }

  @Override
  public @Nullable Answers askAgain(Asking<?, ?> operator, Object[] keys) {
    QuestionBatch answered = ask(new QuestionBatch(operator, keys), true);
    return answered == null || answered.hasFailure() ? null : answered;
  }

  /** The failure of a question that came into the body as {@code thrown}, if one did. */
  public @Nullable NodeFailure failureBehind(Throwable thrown) {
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
  private <T> T query(SourceReader.Query query, String path) {
    checkUsable();
    return (T) read(query, path).answer().get();
  }

  @Override
  public Optional<Blob> file(String path) {
    return query(SourceReader.Query.FILE, path);
  }

  @Override
  public Optional<Tree> folder(String path) {
    return query(SourceReader.Query.FOLDER, path);
  }

  @Override
  public Optional<List<String>> list(String path) {
    return query(SourceReader.Query.LIST, path);
  }

  @Override
  public boolean exists(String path) {
    return this.<Boolean>query(SourceReader.Query.EXISTS, path);
  }

  @Override
  @SuppressWarnings("unchecked") // Asking's type parameters typed the result.
  public <K, R> R get(Asking<K, R> operator, K key) {
    checkUsable();
    QuestionBatch answered =
        ask(new QuestionBatch(operator, new Object[] {operator.encode(key, 2)}), true);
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
    QuestionBatch answered = ask(new QuestionBatch(operator, encoded), true);
    if (answered == null) {
      throw SUSPENSION;
    }
    Object[] values = new Object[count];
    for (int i = 0; i < count; i++) {
      values[i] = valueOf(answered, i);
    }
    return (List<R>) Arrays.stream(values).toList();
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
    QuestionBatch answered = ask(new QuestionBatch(null, applications), true);
    if (answered == null) {
      throw SUSPENSION;
    }
    List<Object> values = new ArrayList<>(thunks.size());
    int next = 0;
    for (Thunk<?> each : thunks) {
      values.add(
          Constant.keepingClasses(each) instanceof Constant<?> constant
              ? constant.value().get()
              : valueOf(answered, next++));
    }
    return (List<T>) values.stream().toList();
  }

  private Object valueOf(QuestionBatch answered, int i) {
    Value value = answered.value(i);
    if (value != null) {
      return value.get();
    }
    NodeFailure failure = answered.failure(i);
    Application<?> question =
        answered.operator == null
            ? answered.thunk(i)
            : answered.operator.applyTo(task.tree, answered.key(i));
    RuntimeException thrown =
        failure.firstThrown() instanceof CycleException cycle
            ? cycle
            : new UnansweredException(question, failure.firstThrown());
    thrownFailure = failure;
    thrownAs = thrown;
    throw thrown;
  }
}
