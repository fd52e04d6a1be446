package dev.thunkgraph.graph;

import dev.thunkgraph.hashing.Value;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A thunk that is an operator applied to arguments. */
public final class Application<T> extends Thunk<T> {
  static final int VALUE_WIDTH = 40;
  private static final int ARGUMENTS_SHOWN = 4;

  private final Operator operator;

  // Each argument is a Value or an Application. Up to three stand in these fields, which saves an
  // array for each of millions of thunks; any other number stand in an array in the first.
  // They change only in a graph's own copy, until that has become a call.
  private Object first;
  private @Nullable Object second;
  private @Nullable Object third;

  private final @Nullable String label;

  /** What {@link KeyHasher} knows of it. The object is immutable, since threads race to write. */
  @Nullable Object key;

  /** See {@link ThunkNodes}. */
  @Nullable Node node;

  Application(Operator operator, Object first, @Nullable Object second, @Nullable Object third) {
    this(operator, first, second, third, null);
  }

  private Application(
      Operator operator,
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
    if (!operator.applied) {
      operator.applied = true;
      KnownOperators.add(operator);
    }
  }

  /** Most thunks do not, which spares each root a walk through all that is beneath it. */
  private boolean needsPreparing() {
    if (!operator.isKnownSettled() || isRace()) {
      return true;
    }
    for (int i = 0, arity = arity(); i < arity; i++) {
      Object argument = at(i);
      if (argument instanceof Application<?> thunk
          ? !KeyHasher.isSettled(thunk)
          : !((Value) argument).isKnownSettled()) {
        return true;
      }
    }
    return false;
  }

  static <T> Application<T> of(Operator operator, List<? extends Thunk<?>> thunks) {
    Object[] arguments = thunks.toArray(new Object[0]);
    for (int i = 0; i < arguments.length; i++) {
      arguments[i] = ((Thunk<?>) arguments[i]).asArgument();
    }
    return new Application<>(operator, arguments, null, null);
  }

  private Application(Application<T> original) {
    operator = original.operator;
    first = original.first instanceof Object[] all ? all.clone() : original.first;
    second = original.second;
    third = original.third;
    label = original.label;
  }

  /** A copy, which {@link #fill} and then {@link #seal} turn into the call of this thunk. */
  Application<T> toFill() {
    return new Application<>(this);
  }

  void fill(int position, Value value) {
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

  void seal() {
    if (needsPreparing()) {
      key = KeyHasher.UNPREPARED;
    }
  }

  public Operator operator() {
    return operator;
  }

  public Optional<String> label() {
    return Optional.ofNullable(label);
  }

  @Nullable String labelOrNull() {
    return label;
  }

  /** The label, or else the operator's name. */
  public String name() {
    return label != null ? label : operator.name();
  }

  public int arity() {
    if (second != null) {
      return third != null ? 3 : 2;
    }
    return first instanceof Object[] all ? all.length : 1;
  }

  /** The argument at {@code position}, counted from 0. */
  public Thunk<?> argument(int position) {
    Object argument = at(Objects.checkIndex(position, arity()));
    return argument instanceof Value value ? new Constant<>(value) : (Thunk<?>) argument;
  }

  /** The {@link Value} or {@link Application} at {@code position}. */
  Object at(int position) {
    if (second == null) {
      return first instanceof Object[] all ? all[position] : first;
    }
    return position == 0 ? first : position == 1 ? second : Objects.requireNonNull(third);
  }

  /** The argument at {@code position} of a {@linkplain #isCall call}. */
  Value valueAt(int position) {
    return (Value) at(position);
  }

  /** Whether its operator could run on it as it is, so that its two keys are one. */
  boolean isCall() {
    return isStrict() && nextThunk(0) < 0;
  }

  /** The position of the first argument from {@code position} on that is a thunk; else -1. */
  int nextThunk(int position) {
    for (int i = position, arity = arity(); i < arity; i++) {
      if (at(i) instanceof Application) {
        return i;
      }
    }
    return -1;
  }

  /** Whether its arguments were given as a list, of any length. */
  boolean isList() {
    return first instanceof Object[];
  }

  boolean isRace() {
    return operator.kind() == Operator.Kind.SHORT_CIRCUITING;
  }

  /** Whether the operator takes the values of all its arguments at once. */
  boolean isStrict() {
    Operator.Kind kind = operator.kind();
    return kind == Operator.Kind.FUNCTION
        || kind == Operator.Kind.EXPANDING
        || kind == Operator.Kind.ASKING;
  }

  @Override
  public Thunk<T> named(String label) {
    return new Application<>(operator, first, second, third, Objects.requireNonNull(label));
  }

  @Override
  public List<?> members() {
    List<Object> members = new ArrayList<>(List.of(operator, operator.kind().name()));
    for (int i = 0; i < arity(); i++) {
      members.add(argument(i));
    }
    return members;
  }

  @Override
  Object asArgument() {
    return this;
  }

  /** The label, or the operator with its first few arguments, one level deep. */
  @Override
  public String toString() {
    if (label != null) {
      return label;
    }
    StringBuilder text = new StringBuilder(operator.name()).append('(');
    // Every question of a program has the same source tree.
    int from = operator.kind() == Operator.Kind.ASKING ? 1 : 0;
    for (int i = from; i < Math.min(arity(), ARGUMENTS_SHOWN); i++) {
      text.append(i == from ? "" : ", ");
      if (at(i) instanceof Application<?> thunk) {
        text.append(thunk.label != null ? thunk.label : thunk.name() + "(...)");
      } else {
        text.append(((Value) at(i)).toString(VALUE_WIDTH));
      }
    }
    if (arity() > ARGUMENTS_SHOWN) {
      text.append(", and ").append(arity() - ARGUMENTS_SHOWN).append(" more");
    }
    return text.append(')').toString();
  }
}
