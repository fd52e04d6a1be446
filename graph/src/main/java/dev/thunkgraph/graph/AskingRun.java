package dev.thunkgraph.graph;

import dev.thunkgraph.graph.Inquiry.Batch;
import dev.thunkgraph.graph.Inquiry.Question;
import dev.thunkgraph.graph.Sources.Query;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.ByteReader;
import dev.thunkgraph.hashing.ByteWriter;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One go at an asking computation: its traces first, and then its body.
 *
 * <p>Both put their questions through the same methods, which write each with its answer as a step.
 * A trace holds if replaying its questions writes its own bytes again. A step is a {@link Query}
 * with a path, or {@link #ASK} with an operator and its keys; the answers follow as parts of a key.
 * A question for any other thunk is no step: the earlier answers fix the thunk, and so its value.
 */
final class AskingRun implements Context {
  private static final int ASK = 0x10;
  private static final List<Query> QUERIES = List.of(Query.values());

  /** Unwinds a body that has to wait. It has no stack trace, so one object serves all. */
  private static final class Suspension extends Error {
    Suspension() {
      super("an asking body must let this pass", null, false, false);
    }
  }

  @SuppressWarnings("StaticAssignmentOfThrowable")
  private static final Suspension SUSPENSION = new Suspension();

  private final TaskRunner runner;
  private final Inquiry inquiry;
  private final Application<?> thunk;
  private final Value tree;
  private final Value key;
  private final Thread thread = Thread.currentThread();
  private Task task;
  private boolean suspended;
  private boolean ended;

  // What one pass over the questions has gathered.
  private final ByteWriter steps = new ByteWriter(48);
  private int firstAnswerAt;
  private int firstStepEnd;
  private @Nullable Batch lastToOperators;
  private @Nullable Batch lastForThunks;
  private @Nullable String footprint;
  private Set<Class<?>> unkeyedCode = Set.of();
  private boolean hasTaintedAnswer;
  private boolean isStorable = true;

  AskingRun(TaskRunner runner, Task task, Inquiry inquiry) {
    this.runner = runner;
    this.task = task;
    this.inquiry = inquiry;
    this.thunk = task.thunk();
    this.tree = task.arguments[0];
    this.key = task.arguments[1];
  }

  /** The result, or null if it has to wait and has left that to the graph. */
  @SuppressWarnings("unchecked") // Asking's type parameters typed the key.
  @Nullable Value run() throws Exception {
    try {
      inquiry.readings = List.of();
      Traces traces = inquiry.traces;
      if (traces == null) {
        Hash traceKey = runner.keys.ofTraces(thunk.operator(), key);
        traces = inquiry.traces = new Traces(runner.memo, thunk, tree, traceKey);
      }
      Value reused = inquiry.mustRunBody || traces.newest == null ? null : reuse(traces);
      if (reused != null || suspended) {
        return reused;
      }
      inquiry.mustRunBody = true;
      Object result =
          ((Operator.Function2<Context, Object, ?>) thunk.operator().body()).apply(this, key.get());
      if (suspended) {
        return null;
      }
      Value value = TaskRunner.encodeResult(thunk.operator(), result);
      conclude(traces, value, null);
      return value;
    } catch (Throwable thrown) {
      if (suspended) {
        return null;
      }
      throw thrown;
    } finally {
      ended = true;
    }
  }

  private @Nullable Value reuse(Traces traces) {
    int signature = Signature.UNKNOWN;
    for (int age = 0; age < traces.count(); age++) {
      Trace trace = traces.get(age, signature, runner.memo, thunk);
      if (trace == null) {
        continue;
      }
      if (trace.hasEntry(entryAt(trace.footprint()))) {
        inquiry.reused = trace;
        inquiry.footprint = trace.footprint();
        inquiry.unkeyedCode = trace.unkeyedCode();
        return trace.result();
      }
      if (replay(trace)) {
        unkeyedCode = UnkeyedCode.union(unkeyedCode, trace.unkeyedCode());
        conclude(traces, trace.result(), trace);
        return trace.result();
      }
      if (suspended) {
        break;
      }
      signature = signature();
      steps.truncate(0);
      firstStepEnd = 0;
      inquiry.readings = List.of();
      lastToOperators = null;
      footprint = null;
      unkeyedCode = Set.of();
      hasTaintedAnswer = false;
      isStorable = true;
    }
    return null;
  }

  private byte[] entryAt(@Nullable String path) {
    return path == null
        ? Trace.NO_ENTRY
        : Trace.bytesOf(runner.sources().at((Tree) tree.get(), path));
  }

  private void conclude(Traces traces, Value result, @Nullable Trace replayed) {
    inquiry.reused = replayed;
    inquiry.footprint = footprint;
    inquiry.unkeyedCode = unkeyedCode;
    if (isStorable) {
      byte[] entry = hasTaintedAnswer ? null : entryAt(footprint);
      int written = replayed != null ? replayed.written() : traces.written() + 1;
      int[] signatures =
          replayed != null
              ? replayed.signatures()
              : traces.newest == null ? Trace.NO_SIGNATURES : traces.signaturesAfter(signature());
      byte[] note = Trace.note(written, unkeyedCode, footprint, entry, signatures, steps);
      inquiry.update =
          replayed != null
              ? new Traces.Update(traces.key, replayed.slot(), result, note, null)
              : new Traces.Update(traces.key, 0, result, note, traces.newest);
    }
  }

  // Replaying.

  private boolean replay(Trace trace) {
    byte[] note = trace.stored().note();
    for (ByteReader in = trace.steps(); in.remaining() > 0; ) {
      int start = in.position();
      int written = steps.size();
      if (!replayStep(in)) {
        return false;
      }
      int end = start + steps.size() - written;
      if (end > note.length
          || !Arrays.equals(note, start, end, steps.array(), written, steps.size())) {
        return false;
      }
      in.skip(end - in.position());
    }
    return true;
  }

  private boolean replayStep(ByteReader in) {
    int kind = in.readByte();
    if (kind != ASK) {
      read(QUERIES.get(kind), in.readString());
      return isStorable;
    }
    String name = in.readString();
    Operator operator =
        name.isEmpty()
            ? thunk.operator()
            : KnownOperators.find(name, in.readHash(), in.readString());
    Value[] keys = new Value[in.readCount()];
    for (int i = 0; i < keys.length; i++) {
      Optional<Value> key = Value.fromBytes(in.readBytes()).bind(new ClassFinder(thunk));
      if (key.isEmpty() || !runner.memo.isUsable(key.get())) {
        return false;
      }
      keys[i] = key.get();
    }
    return operator instanceof Asking<?, ?> asking && ask(asking, keys) != null && isStorable;
  }

  // Steps.

  /** The answer, or else the exception that says why the path is no good. */
  @SuppressWarnings("EnumOrdinal")
  private Object read(Query query, String path) {
    try {
      Sources.Answer answer = runner.sources().answer((Tree) tree.get(), query, path);
      footprint = Sources.merge(footprint, answer.footprint());
      steps.writeByte(query.ordinal());
      steps.writeString(path);
      Value value = Value.of(answer.value());
      int answerAt = steps.size();
      runner.keys.writeKey(value, steps);
      endStep(answerAt);
      if (inquiry.readings.isEmpty()) {
        inquiry.readings = new ArrayList<>(2);
      }
      inquiry.readings.add(new Reading(query.word, path, value));
      return answer.value();
    } catch (IllegalArgumentException badPath) {
      // A body may catch this, and it can come of a link, so the result rests on the whole tree.
      footprint = "";
      isStorable = false;
      return badPath;
    }
  }

  /** The answered questions, or null once the run is suspended. */
  private Question @Nullable [] ask(Asking<?, ?> operator, Value[] keys) {
    Application<?>[] thunks = new Application<?>[keys.length];
    for (int i = 0; i < keys.length; i++) {
      thunks[i] = operator.question(tree, keys[i]);
    }
    Question[] questions = answer(thunks, true);
    if (questions == null) {
      return null;
    }
    steps.writeByte(ASK);
    if (operator.definition == thunk.operator().definition) {
      steps.writeVarint(0);
    } else {
      steps.writeString(operator.name());
      steps.writeHash(operator.fingerprint().hash());
      steps.writeString(KnownOperators.describe(operator));
    }
    steps.writeVarint(keys.length);
    for (Value key : keys) {
      steps.writeVarint(key.size());
      key.writeTo(steps);
    }
    int answerAt = steps.size();
    for (Question question : questions) {
      footprint = Sources.merge(footprint, question.footprint);
      hasTaintedAnswer |= question.tainted;
      if (question.value != null) {
        runner.keys.writeKey(question.value, steps);
      }
    }
    endStep(answerAt);
    return questions;
  }

  private void endStep(int answerAt) {
    if (firstStepEnd == 0) {
      firstAnswerAt = answerAt;
      firstStepEnd = steps.size();
    }
  }

  private int signature() {
    return Signature.of(steps.array(), firstAnswerAt, firstStepEnd);
  }

  /**
   * Answers from an earlier go if that asked the same at this point, and else from the graph.
   *
   * @return null once the run is suspended
   */
  private Question @Nullable [] answer(Application<?>[] thunks, boolean isStep) {
    Batch previous = isStep ? lastToOperators : lastForThunks;
    Batch batch =
        previous != null ? previous.next : isStep ? inquiry.toOperators : inquiry.forThunks;
    if (batch == null || !isSame(batch.questions, thunks)) {
      batch = new Batch(new Question[thunks.length]);
      for (int i = 0; i < thunks.length; i++) {
        runner.keys.prepare(thunks[i]);
        batch.questions[i] = new Question(thunks[i]);
      }
      if (previous != null) {
        previous.next = batch;
      } else if (isStep) {
        inquiry.toOperators = batch;
      } else {
        inquiry.forThunks = batch;
      }
      if (thunks.length > 0 && !await(batch.questions)) {
        return null;
      }
    }
    if (isStep) {
      lastToOperators = batch;
    } else {
      lastForThunks = batch;
    }
    for (Question question : batch.questions) {
      isStorable &= question.value != null;
      unkeyedCode = UnkeyedCode.union(unkeyedCode, question.unkeyedCode);
    }
    return batch.questions;
  }

  private boolean await(Question[] questions) {
    inquiry.firstPosition += inquiry.pending.length;
    inquiry.pending = questions;
    Task resumed = runner.asker.await(task);
    suspended = resumed == null;
    task = resumed != null ? resumed : task;
    return !suspended;
  }

  private boolean isSame(Question[] earlier, Application<?>[] thunks) {
    for (int i = 0; i < thunks.length && earlier.length == thunks.length; i++) {
      if (!isSame(earlier[i].thunk, thunks[i])) {
        return false;
      }
    }
    return earlier.length == thunks.length;
  }

  private boolean isSame(Application<?> earlier, Application<?> thunk) {
    if (Asking.isQuestion(thunk.operator()) && earlier.operator() == thunk.operator()) {
      return earlier.at(1).equals(thunk.at(1));
    }
    return runner.keys.submitted(earlier).equals(runner.keys.hash(thunk));
  }

  // The body's side.

  private void checkUsable() {
    if (ended) {
      throw new IllegalStateException(
          "the context of " + thunk.name() + " was used after its body had returned");
    }
    if (Thread.currentThread() != thread) {
      throw new IllegalStateException(
          "a context works only on its body's thread: use getAll for parallel work");
    }
    if (suspended) {
      throw SUSPENSION;
    }
  }

  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // The query fixes the type.
  private <T> T query(Query query, String path) {
    checkUsable();
    Object answer = read(query, path);
    if (answer instanceof IllegalArgumentException badPath) {
      throw badPath;
    }
    return (T) answer;
  }

  @Override
  public Optional<Blob> file(String path) {
    return query(Query.FILE, path);
  }

  @Override
  public Optional<Tree> folder(String path) {
    return query(Query.FOLDER, path);
  }

  @Override
  public Optional<List<String>> list(String path) {
    return query(Query.LIST, path);
  }

  @Override
  public boolean exists(String path) {
    return this.<Boolean>query(Query.EXISTS, path);
  }

  @Override
  @SuppressWarnings("unchecked") // Asking's type parameters typed the result.
  public <K, R> R get(Asking<K, R> operator, K key) {
    checkUsable();
    Question[] questions = ask(operator, new Value[] {operator.encode(key, 2)});
    if (questions == null) {
      throw SUSPENSION;
    }
    return (R) valueOf(questions[0]);
  }

  @Override
  public <K, R> List<R> getAll(Asking<K, R> operator, List<? extends K> keys) {
    checkUsable();
    Value[] values = new Value[keys.size()];
    int i = 0;
    for (K key : keys) {
      values[i++] = operator.encode(key, 2);
    }
    Question[] questions = ask(operator, values);
    if (questions == null) {
      throw SUSPENSION;
    }
    return valuesOf(questions);
  }

  @Override
  public <T> T get(Thunk<T> thunk) {
    return this.<T>getAll(List.of(thunk)).get(0);
  }

  @Override
  @SuppressWarnings("unchecked") // A thunk's type is that of its value.
  public <T> List<T> getAll(List<? extends Thunk<? extends T>> thunks) {
    checkUsable();
    Application<?>[] applications =
        thunks.stream().filter(Application.class::isInstance).toArray(Application<?>[]::new);
    Question[] questions = answer(applications, false);
    if (questions == null) {
      throw SUSPENSION;
    }
    for (Question question : questions) {
      isStorable &= !question.tainted;
    }
    List<Object> values = new ArrayList<>(thunks.size());
    int next = 0;
    for (Thunk<?> each : thunks) {
      values.add(
          each instanceof Constant<?> constant
              ? constant.value().get()
              : valueOf(questions[next++]));
    }
    return (List<T>) List.copyOf(values);
  }

  @SuppressWarnings("unchecked") // Asking's type parameters typed the results.
  private <R> List<R> valuesOf(Question[] questions) {
    Object[] values = new Object[questions.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = valueOf(questions[i]);
    }
    return (List<R>) List.of(values);
  }

  private Object valueOf(Question question) {
    if (question.value != null) {
      return question.value.get();
    }
    Failure failure = Objects.requireNonNull(question.failure);
    RuntimeException thrown =
        failure.firstThrown() instanceof CycleException cycle
            ? cycle
            : new UnansweredException(question.thunk, failure.firstThrown());
    inquiry.thrownFailure = failure;
    inquiry.thrownAs = thrown;
    throw thrown;
  }
}
