package dev.thunkgraph.graph;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Value;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One try of an asking operator. It keeps the answers so far, so that its body can be unwound to
 * wait and started again. It belongs to the thread that runs it, and to the graph's owner between
 * those times.
 */
final class AskingTask extends Task {
  /** The source tree, as an object that keeps no content in the store. */
  final Value tree;

  final Question question;

  /** The traces of its question when it was made, newest first. */
  final @Nullable Trace earlierTraces;

  final boolean mayHaveStoredTraces;

  /** The first questions to asking operators, and the first for other thunks. */
  @Nullable Questions toOperators;

  @Nullable Questions forThunks;

  /** The position of the edge of the first pending question; the tree and the key have 0 and 1. */
  int firstPosition = 2;

  /** The next edge that {@link Reducer#nextQuestionTask} will look at. */
  @Nullable Edge unvisited;

  /** How many of the pending questions the graph has taken, and the last edge that it made. */
  int questionsPut;

  @Nullable Edge lastEdge;

  boolean mustRunBody;

  /** Null until they are read. */
  @Nullable StoredTraces stored;

  /** The latest go at it, which has its findings. */
  @Nullable AskingRun run;

  private @Nullable Questions pending;
  private @Nullable Hash pendingIdentity;
  private Value @Nullable [] pendingKeys;
  private int restarts = -1;
  private boolean resumes;

  AskingTask(
      Reducer graph,
      Node node,
      Application<?> call,
      Question question,
      boolean mayHaveStoredTraces,
      int retried) {
    super(graph, node, call, retried);
    this.question = question;
    this.earlierTraces = question.newest;
    this.mayHaveStoredTraces = mayHaveStoredTraces;
    this.tree = graph.questions.treeOf(node);
  }

  @Override
  public boolean resumes() {
    return resumes;
  }

  @Override
  public int restarts() {
    return restarts;
  }

  @Override
  public boolean inherits(Throwable thrown) {
    return run != null && run.failureBehind(thrown) != null;
  }

  /** Sets the questions that the graph is to answer next, with all that it needs to key them. */
  void setPending(Questions questions, KeyHasher keys) {
    firstPosition += pending == null ? 0 : pending.size();
    pending = questions;
    pendingKeys = null;
    questionsPut = 0;
    Asking<?, ?> operator = questions.operator;
    pendingIdentity = operator == null ? null : KeyHasher.identityOf(operator);
    for (int i = 0; i < questions.size(); i++) {
      if (operator == null) {
        keys.prepare(questions.thunk(i));
      } else if (!questions.key(i).hasSettledCode()) {
        pendingKeys = pendingKeys != null ? pendingKeys : new Value[questions.size()];
        pendingKeys[i] = keys.questionKey(operator, questions.key(i));
      }
    }
  }

  Questions pending() {
    return Objects.requireNonNull(pending, "the task has asked nothing");
  }

  Hash pendingIdentity() {
    return Objects.requireNonNull(pendingIdentity);
  }

  Value pendingKey(int i) {
    return pendingKeys != null && pendingKeys[i] != null ? pendingKeys[i] : pending().key(i);
  }

  /** What its own run and all its answers so far rest on, while it waits for more. */
  Basis basisSoFar() {
    Basis basis = basis();
    for (Questions at = toOperators; at != null; at = at.next) {
      basis = basis.with(at.basis);
    }
    return basis;
  }

  void resume() {
    resumes = true;
    unvisited = null;
    lastEdge = null;
  }

  @Override
  @Nullable Thunk<?> perform(TaskRunner runner) throws Exception {
    restarts++;
    run = new AskingRun(runner, this);
    Value value = run.run();
    return value == null ? null : runner.prepared(new Constant<>(value), graph.memo);
  }

  @Override
  void deliver(Thunk<?> result) {
    AskingRun last = Objects.requireNonNull(run, "the task has not run");
    emitReadings(last);
    node.restOn(last.answersBasis);
    node.setFootprint(last.footprint);
    Trace trace = last.trace;
    if (trace != null
        && trace.result.equals(((Constant<?>) result).value())
        && (basis().isStorable() || !trace.basis.isStorable())
        && !graph.mayBeOfOtherState(node)) {
      graph.questions.record(node, trace, last.replaced, last.hasAsked);
      if (last.hasAsked && graph.memo.keepsResults()) {
        graph.rewriter.emit(
            new Rewrite.Traced(
                node.id(), operator(), call().valueAt(1), last.tracesKey, trace, last.slot));
      }
    }
    if (last.reused == null) {
      super.deliver(result);
    } else {
      passOnBasis();
      Forgetting.onTraceTaken(node, last.replaced);
      graph.recall(node, last.reused, Rewrite.Source.TRACE);
    }
  }

  @Override
  Failure failure(Throwable thrown, boolean catchable) {
    // After a timeout the body may still be running, and its findings are not to be read.
    Failure inherited = run == null ? null : run.failureBehind(thrown);
    if (run != null && run.hasEnded) {
      emitReadings(run);
    }
    if (run == null || inherited == null) {
      return super.failure(thrown, catchable);
    }
    passOnBasis();
    node.restOn(run.answersBasis);
    return Failure.inherited(node, List.of(inherited));
  }

  private void emitReadings(AskingRun last) {
    List<Reading> readings = graph.rewriter.isConsumed() ? last.readings() : List.of();
    if (!readings.isEmpty()) {
      graph.rewriter.emit(new Rewrite.Read(node.id(), readings));
    }
  }

  @Override
  Task nextTry() {
    return new AskingTask(graph, node, call(), question, mayHaveStoredTraces, retried() + 1);
  }
}
