package dev.thunkgraph.graph;

import dev.thunkgraph.hashing.Value;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Questions that an asking body put together, and in time their answers. */
final class Questions {
  private static final int MANY = 64;

  /** Whom they are for; null if each is a thunk of its own. */
  final @Nullable Asking<?, ?> operator;

  /** The keys, or else the thunks. Those who ask the same again share the array. */
  private final Object[] asked;

  /** A {@link Value} or a {@link Failure} for each. */
  private final @Nullable Object[] answers;

  /** The path that holds all that the answers were read from; null if they read nothing. */
  @Nullable String footprint;

  Basis basis = Basis.NONE;

  /** The questions that followed these. */
  @Nullable Questions next;

  private @Nullable Wide wide;

  /** What lets many questions be asked again at the cost of those whose answers may differ. */
  private static final class Wide {
    /** The same questions in a trace, until these have been put. */
    @Nullable Questions earlier;

    /** Who gave each answer, if that was for the latest source tree. */
    @Nullable Node @Nullable [] answerers;
  }

  Questions(@Nullable Asking<?, ?> operator, Object[] keysOrThunks) {
    this.operator = operator;
    this.asked = keysOrThunks;
    this.answers = new Object[keysOrThunks.length];
  }

  /** The same questions, with no answers. */
  Questions again() {
    Questions copy = new Questions(operator, asked);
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
  int takeUnchanged(boolean mayTake, Node asker) {
    if (operator == null || size() < MANY) {
      return 0;
    }
    Questions earlier = wide == null ? null : wide.earlier;
    @Nullable Node[] before =
        earlier == null || earlier.wide == null ? null : earlier.wide.answerers;
    @Nullable Node[] now = new Node[size()];
    wide = new Wide();
    wide.answerers = now;
    if (!mayTake || earlier == null || before == null || !earlier.basis.isNone()) {
      return 0;
    }
    int taken = 0;
    for (int i = 0; i < now.length; i++) {
      Node answerer = before[i];
      if (answerer != null && !answerer.is(Node.OUTDATED | Node.FORGOTTEN)) {
        now[i] = answerer;
        answers[i] = earlier.answers[i];
        asker.beneath |= answerer.beneath;
        taken++;
      }
    }
    footprint = earlier.footprint;
    return taken;
  }

  /** Is called as these are put about any other tree. */
  void takeNone() {
    wide = null;
  }

  boolean isAnswered(int i) {
    return answers[i] != null;
  }

  int size() {
    return asked.length;
  }

  Value key(int i) {
    return (Value) asked[i];
  }

  Application<?> thunk(int i) {
    return (Application<?>) asked[i];
  }

  /** Null if the question has failed. */
  @Nullable Value value(int i) {
    return answers[i] instanceof Value value ? value : null;
  }

  Failure failure(int i) {
    return (Failure) Objects.requireNonNull(answers[i]);
  }

  void answer(int i, Node answerer, Node asker) {
    asker.beneath |= answerer.beneath;
    answers[i] = answerer.value;
    if (wide != null && wide.answerers != null) {
      wide.answerers[i] = answerer;
    }
    footprint = Sources.merge(footprint, answerer.footprint());
    basis = basis.with(answerer.basis());
  }

  void fail(int i, Failure failure) {
    answers[i] = failure;
    basis = basis.with(failure.basis);
  }

  boolean hasFailure() {
    return !basis.isNone() && Stream.of(answers).anyMatch(Failure.class::isInstance);
  }

  boolean asksTheSame(Questions other, KeyHasher keys) {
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
  boolean hasSameAnswers(Questions other) {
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
