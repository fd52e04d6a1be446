package dev.thunkgraph.graph;

import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A thunk that is an operator applied to arguments. */
public final class Application<T> extends Thunk<T> {
  static final int VALUE_WIDTH = 40;
  private static final int ARGUMENTS_SHOWN = 4;

  private static final int RESOLVED = 1;
  private static final int LAST_IS_OLDEST = 2;
  private static final int ONE_BIRTH = 4;

  /** Threads race to count it, which at worst costs some speed. */
  private static int births;

  private final Operator operator;

  /** When it was made, with the two flags above in its lowest bits. */
  private final int birth;

  // Each argument is a Value or an Application. Up to three stand in these fields, which saves an
  // array for each of millions of thunks; any other number stand in an array in the first.
  private final Object first;
  private final @Nullable Object second;
  private final @Nullable Object third;

  private final @Nullable String label;

  // What KeyHasher keeps of the hash as submitted. It is immutable, since threads race to write it.
  private @Nullable Object sha256Key;
  private @Nullable Object blake3Key;

  /** Where a graph last had this object's key. It is only a hint, since graphs race to write it. */
  int lastSlot = HashIndex.NONE;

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
    this.birth = nextBirth() | flags();
    if (!operator.applied) {
      operator.applied = true;
      KnownOperators.add(operator);
    }
  }

  private static int nextBirth() {
    return births += ONE_BIRTH;
  }

  private int flags() {
    int from = 0;
    int to = arity() - 1;
    while (from <= to && !(at(from) instanceof Application)) {
      from++;
    }
    if (from > to) {
      return RESOLVED;
    }
    return second != null
            && at(to) instanceof Application<?> last
            && last.birth - ((Application<?>) at(from)).birth < 0
        ? LAST_IS_OLDEST
        : 0;
  }

  static <T> Application<T> of(Operator operator, List<? extends Thunk<?>> thunks) {
    Object[] arguments = thunks.toArray(new Object[0]);
    for (int i = 0; i < arguments.length; i++) {
      arguments[i] = ((Thunk<?>) arguments[i]).asArgument();
    }
    return new Application<>(operator, arguments, null, null);
  }

  /** The same operator and label, on values. */
  Application<T> withArguments(Value[] values) {
    return new Application<>(operator, values, null, null, label);
  }

  public Operator operator() {
    return operator;
  }

  public Optional<String> label() {
    return Optional.ofNullable(label);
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

  /** Whether every argument is a value, so that the thunk's two keys are one. */
  boolean isResolved() {
    return (birth & RESOLVED) != 0;
  }

  /**
   * Whether it has two or three arguments, and its last thunk was made before its first. A walk
   * that takes older arguments first goes through memory in order, and misses the cache far less.
   */
  boolean isLastArgumentOldest() {
    return (birth & LAST_IS_OLDEST) != 0;
  }

  /** Whether the operator takes the values of all its arguments at once. */
  boolean isStrict() {
    Operator.Kind kind = operator.kind();
    return kind == Operator.Kind.FUNCTION
        || kind == Operator.Kind.EXPANDING
        || kind == Operator.Kind.ASKING;
  }

  @Nullable Object key(Digest digest) {
    return digest == Digest.SHA256 ? sha256Key : blake3Key;
  }

  void setKey(Digest digest, Object key) {
    if (digest == Digest.SHA256) {
      sha256Key = key;
    } else {
      blake3Key = key;
    }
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
