package dev.thunkgraph.graph;

import dev.thunkgraph.hashing.Value;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Questions that an asking body put together, and in time their answers. */
final class Questions {
  /** Whom they are for; null if each is a thunk of its own. */
  final @Nullable Asking<?, ?> operator;

  /** Each key or thunk, followed by its {@link Value} or {@link Failure}. */
  private final @Nullable Object[] items;

  /** The path that holds all that the answers were read from; null if they read nothing. */
  @Nullable String footprint;

  Basis basis = Basis.NONE;

  /** The questions that followed these. */
  @Nullable Questions next;

  Questions(@Nullable Asking<?, ?> operator, int size) {
    this.operator = operator;
    this.items = new Object[2 * size];
  }

  /** The same questions, with no answers. */
  Questions again() {
    Questions copy = new Questions(operator, size());
    for (int i = 0; i < items.length; i += 2) {
      copy.items[i] = items[i];
    }
    return copy;
  }

  int size() {
    return items.length / 2;
  }

  void set(int i, Object keyOrThunk) {
    items[2 * i] = keyOrThunk;
  }

  Value key(int i) {
    return (Value) Objects.requireNonNull(items[2 * i]);
  }

  Application<?> thunk(int i) {
    return (Application<?>) Objects.requireNonNull(items[2 * i]);
  }

  /** Null if the question has failed. */
  @Nullable Value value(int i) {
    return items[2 * i + 1] instanceof Value value ? value : null;
  }

  Failure failure(int i) {
    return (Failure) Objects.requireNonNull(items[2 * i + 1]);
  }

  void answer(int i, Node asked) {
    items[2 * i + 1] = asked.value;
    if (asked.extras != null) {
      footprint = Sources.merge(footprint, asked.footprint());
      basis = basis.with(asked.basis());
    }
  }

  void fail(int i, Failure failure) {
    items[2 * i + 1] = failure;
    basis = basis.with(failure.basis);
  }

  boolean hasFailure() {
    for (int i = 1; i < items.length && !basis.isNone(); i += 2) {
      if (items[i] instanceof Failure) {
        return true;
      }
    }
    return false;
  }

  boolean asksTheSame(Questions other, KeyHasher keys) {
    if (size() != other.size()
        || (operator != null
            && operator.definition != Objects.requireNonNull(other.operator).definition)) {
      return false;
    }
    for (int i = 0; i < size(); i++) {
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
      Value value = value(i);
      Value earlier = other.value(i);
      if (value == null || earlier == null || !value.isSameAs(earlier)) {
        return false;
      }
    }
    return true;
  }
}
