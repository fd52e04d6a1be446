package dev.thunkgraph.graph;

import dev.thunkgraph.graph.term.AbstractApplication;
import dev.thunkgraph.graph.term.BuiltInBody;
import dev.thunkgraph.hashing.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A thunk that is an operator applied to arguments. */
public final class Application<T> extends AbstractApplication<Operator, Application<T>>
    implements Thunk<T> {
  static final int VALUE_WIDTH = 40;
  private static final int ARGUMENTS_SHOWN = 4;

  Application(Operator operator, Object first, @Nullable Object second, @Nullable Object third) {
    this(operator, first, second, third, null);
  }

  private Application(
      Operator operator,
      Object first,
      @Nullable Object second,
      @Nullable Object third,
      @Nullable String label) {
    super(operator, first, second, third, label);
  }

  static <T> Application<T> of(Operator operator, List<? extends Thunk<?>> thunks) {
    Object[] arguments = thunks.toArray(new Object[0]);
    for (int i = 0; i < arguments.length; i++) {
      arguments[i] = asArgument(operator, (Thunk<?>) arguments[i]);
    }
    return new Application<>(operator, arguments, null, null);
  }

  private Application(Application<T> original) {
    super(original);
  }

  /** The {@link Value} or application that stands for a thunk among the arguments of another. */
  static Object asArgument(Operator operator, Thunk<?> thunk) {
    if (thunk instanceof Application) {
      return thunk;
    }
    // A built-in operator passes its arguments on, to a caller whose type is not known.
    boolean keepsClasses =
        operator.definition.types.argumentsKeepClasses || operator.body() instanceof BuiltInBody;
    return ((Constant<?>) (keepsClasses ? Constant.keepingClasses(thunk) : thunk)).value();
  }

  @Override
  protected Application<T> copy() {
    return new Application<>(this);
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
    return size();
  }

  /** The argument at {@code position}, counted from 0. */
  public Thunk<?> argument(int position) {
    Object argument = at(Objects.checkIndex(position, arity()));
    return argument instanceof Value value ? new Constant<>(value) : (Thunk<?>) argument;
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
