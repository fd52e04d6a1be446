package dev.thunkgraph.graph.term;

import dev.thunkgraph.hashing.Value;
import java.lang.invoke.VarHandle;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The part of an application that only the engine uses: its arguments as they are stored, and what
 * the engine caches in it.
 *
 * @param <O> the class of its operator
 * @param <A> its own class
 */
public abstract class AbstractApplication<O extends AbstractOperator<?>, A> {
  protected final O operator;

  // Each argument is a Value or an application. Up to three stand in these fields, which saves an
  // array for each of millions of thunks; any other number stand in an array in the first.
  // They change only in a graph's own copy, until that has become a call.
  protected Object first;
  protected @Nullable Object second;
  protected @Nullable Object third;
  protected final @Nullable String label;

  /** Null, its SHA-256 or a {@link CachedKey}. It is immutable, since threads race to write it. */
  public @Nullable Object key;

  /** Its computation in the graph that last worked on it. */
  public @Nullable Object node;

  protected AbstractApplication(
      O operator,
      Object first,
      @Nullable Object second,
      @Nullable Object third,
      @Nullable String label) {
    this.operator = operator;
    this.first = first;
    this.second = second;
    this.third = third;
    this.label = label;
    seal();
    // As final fields would, this makes a thunk safe to share with no lock.
    VarHandle.storeStoreFence();
    AbstractOperator<?> applied = operator;
    if (!applied.isApplied) {
      applied.isApplied = true;
      KnownOperators.add(applied);
    }
  }

  protected AbstractApplication(AbstractApplication<O, A> original) {
    operator = original.operator;
    first = original.first instanceof Object[] all ? all.clone() : original.first;
    second = original.second;
    third = original.third;
    label = original.label;
  }

  protected abstract A copy();

  /** A copy, which {@link #fill} and then {@link #seal} turn into the call of this thunk. */
  public final A toFill() {
    return copy();
  }

  protected final int size() {
    if (second != null) {
      return third != null ? 3 : 2;
    }
    return first instanceof Object[] all ? all.length : 1;
  }

  /** Whether no identity in it or beneath it holds state that can change. */
  public final boolean isSettled() {
    return !(key instanceof CachedKey cached) || cached.isSettled();
  }

  public final boolean isRace() {
    return operator.isRace;
  }

  /** Whether the operator takes the values of all its arguments at once. */
  public final boolean isStrict() {
    return operator.isStrict;
  }

  /** Whether an identity in it must be taken. Most need none, which spares each root a walk. */
  private boolean needsPreparing() {
    if (!operator.isKnownSettled() || isRace()) {
      return true;
    }
    for (int i = 0, arity = size(); i < arity; i++) {
      Object argument = at(i);
      if (argument instanceof AbstractApplication<?, ?> thunk
          ? !thunk.isSettled()
          : !((Value) argument).isKnownSettled()) {
        return true;
      }
    }
    return false;
  }

  public final void fill(int position, Value value) {
    if (first instanceof Object[] all) {
      all[position] = value;
    } else if (position == 0) {
      first = value;
    } else if (position == 1) {
      second = value;
    } else {
      third = value;
    }
  }

  public final void seal() {
    if (needsPreparing()) {
      key = CachedKey.UNPREPARED;
    }
  }

  public final @Nullable String labelOrNull() {
    return label;
  }

  /** The {@link Value} or application at {@code position}. */
  public final Object at(int position) {
    if (second == null) {
      return first instanceof Object[] all ? all[position] : first;
    }
    return position == 0 ? first : position == 1 ? second : Objects.requireNonNull(third);
  }

  /** The argument at {@code position} of a {@linkplain #isCall call}. */
  public final Value valueAt(int position) {
    return (Value) at(position);
  }

  /** Whether it is a <i>call</i>: a strict operator on values, which could run as it is. */
  public final boolean isCall() {
    return isStrict() && nextThunk(0) < 0;
  }

  /** The position of the first argument from {@code position} on that is a thunk; else -1. */
  public final int nextThunk(int position) {
    for (int i = position, arity = size(); i < arity; i++) {
      if (at(i) instanceof AbstractApplication) {
        return i;
      }
    }
    return -1;
  }

  /** Whether its arguments were given as a list, of any length. */
  public final boolean isList() {
    return first instanceof Object[];
  }
}
