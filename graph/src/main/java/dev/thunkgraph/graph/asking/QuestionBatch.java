package dev.thunkgraph.graph.asking;

import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.Asking;
import dev.thunkgraph.graph.basis.Answers;
import dev.thunkgraph.graph.basis.Basis;
import dev.thunkgraph.graph.keys.KeyHasher;
import dev.thunkgraph.graph.nodes.GraphNode;
import dev.thunkgraph.graph.nodes.NodeFailure;
import dev.thunkgraph.graph.sources.SourceReader;
import dev.thunkgraph.hashing.Value;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The questions that an asking body put in one call of {@code get} or {@code getAll}, with the
 * answers that have come so far.
 */
public final class QuestionBatch implements Answers {
  private static final int MANY = 64;

  /** The operator that is asked; null if the questions are arbitrary thunks. */
  public final @Nullable Asking<?, ?> operator;

  /** The keys, or else the thunks. Those who ask the same again share the array. */
  private final Object[] asked;

  /** A {@link Value} or a {@link NodeFailure} for each. */
  private final @Nullable Object[] answers;

  /** The path that holds all that the answers were read from; null if they read nothing. */
  @Nullable String footprint;

  Basis basis = Basis.NONE;

  /** The questions that followed these. */
  @Nullable QuestionBatch next;

  private @Nullable Wide wide;

  /**
   * Kept for a large batch, so that asking it again costs only the answers that may have changed.
   */
  private static final class Wide {
    /** The same questions in a trace, until these have been put. */
    @Nullable QuestionBatch earlier;

    /** The computation that gave each answer, if that was for the latest source tree. */
    @Nullable GraphNode @Nullable [] answerers;
  }

  QuestionBatch(@Nullable Asking<?, ?> operator, Object[] keysOrThunks) {
    this.operator = operator;
    this.asked = keysOrThunks;
    this.answers = new Object[keysOrThunks.length];
  }

  /** The same questions, with no answers. */
  QuestionBatch again() {
    QuestionBatch copy = new QuestionBatch(operator, asked);
    if (wide != null) {
      copy.wide = new Wide();
      copy.wide.earlier = this;
    }
    return copy;
  }

  /**
   * Is called as these are put about the latest source tree. If they are many, and have been put
   * before, it takes over each answer that no edit has reached since.
   *
   * @return how many it took over
   */
  public int takeUnchanged(boolean mayTake, GraphNode asker) {
    if (operator == null || size() < MANY) {
      return 0;
    }
    QuestionBatch earlier = wide == null ? null : wide.earlier;
    @Nullable GraphNode[] before =
        earlier == null || earlier.wide == null ? null : earlier.wide.answerers;
    @Nullable GraphNode[] now = new GraphNode[size()];
    wide = new Wide();
    wide.answerers = now;
    if (!mayTake || earlier == null || before == null || !earlier.basis.isNone()) {
      return 0;
    }
    int taken = 0;
    for (int i = 0; i < now.length; i++) {
      GraphNode answerer = before[i];
      if (answerer != null && !answerer.is(GraphNode.OUTDATED | GraphNode.EVICTED)) {
        now[i] = answerer;
        answers[i] = earlier.answers[i];
        asker.operatorFilter |= answerer.operatorFilter;
        taken++;
      }
    }
    footprint = earlier.footprint;
    return taken;
  }

  /** Is called as these are put about any other tree. */
  public void takeNone() {
    wide = null;
  }

  public boolean isAnswered(int i) {
    return answers[i] != null;
  }

  @Override
  public @Nullable Asking<?, ?> operator() {
    return operator;
  }

  @Override
  public int size() {
    return asked.length;
  }

  @Override
  public Value key(int i) {
    return (Value) asked[i];
  }

  public Application<?> thunk(int i) {
    return (Application<?>) asked[i];
  }

  /** Null if the question has failed. */
  @Override
  public @Nullable Value value(int i) {
    return answers[i] instanceof Value value ? value : null;
  }

  NodeFailure failure(int i) {
    return (NodeFailure) Objects.requireNonNull(answers[i]);
  }

  public void answer(int i, GraphNode answerer, GraphNode asker) {
    asker.operatorFilter |= answerer.operatorFilter;
    answers[i] = answerer.value;
    if (wide != null && wide.answerers != null) {
      wide.answerers[i] = answerer;
    }
    footprint = SourceReader.merge(footprint, Question.footprintOf(answerer));
    basis = basis.with(answerer.basis());
  }

  public void fail(int i, NodeFailure failure) {
    answers[i] = failure;
    basis = basis.with(failure.basis);
  }

  boolean hasFailure() {
    return !basis.isNone() && Stream.of(answers).anyMatch(NodeFailure.class::isInstance);
  }

  boolean asksTheSame(QuestionBatch other, KeyHasher keys) {
    if (size() != other.size()
        || (operator != null
            && operator.definition != Objects.requireNonNull(other.operator).definition)) {
      return false;
    }
    for (int i = 0; i < size() && asked != other.asked; i++) {
      if (operator != null
          ? !key(i).isSameAs(other.key(i))
          : thunk(i) != other.thunk(i)
              && !keys.lastHash(thunk(i)).equals(keys.hash(other.thunk(i)))) {
        return false;
      }
    }
    return true;
  }

  /** Whether the same questions had the same values for answers. */
  boolean hasSameAnswers(QuestionBatch other) {
    for (int i = 0; i < size(); i++) {
      if (answers[i] != other.answers[i]
          && !(answers[i] instanceof Value value
              && other.answers[i] instanceof Value earlier
              && value.isSameAs(earlier))) {
        return false;
      }
    }
    return true;
  }
}
