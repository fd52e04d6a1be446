package dev.thunkgraph.reactors;

import static java.util.Objects.requireNonNull;

import dev.thunkgraph.reactors.state.MutableValues;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The declaration of a state variable. Each instance has its own value. */
public final class State<T> extends Element {
  final Class<?> type;
  final int index;
  final @Nullable Expression<?> initial;
  boolean resets;

  State(
      ReactorClass owner,
      String name,
      int id,
      int mode,
      Class<?> type,
      @Nullable Expression<?> initial) {
    super(owner, name, id, mode);
    this.type = boxed(type);
    this.index = owner.variables.size();
    this.initial = initial;
  }

  /**
   * The initial value for one instance: a copy, if the expression would give all instances the same
   * object.
   */
  Object initialValue(Object[] parameters) {
    Expression<?> initial = requireNonNull(this.initial);
    Object literal = Formula.literalOf(initial);
    if (literal != null && literal.getClass() == type && MutableValues.isScalar(literal)) {
      return literal;
    }
    Supplier<String> place = () -> owner + ": the state " + name;
    Object value = Formula.convert(Formula.evaluate(initial, parameters, 0, place), type, place);
    return literal != null || usesAnObject(initial, parameters)
        ? MutableValues.copyOrShare(value)
        : value;
  }

  /** Whether its value may be a parameter's object or a part of one, which siblings share. */
  private static boolean usesAnObject(Expression<?> expression, Object[] parameters) {
    return expression instanceof Formula<?> formula
        ? formula.operands.stream().anyMatch(operand -> usesAnObject(operand, parameters))
        : !MutableValues.isScalar(parameters[((Parameter<?>) expression).index]);
  }

  /** Makes a reset of an enclosing mode restore its initial value. */
  public State<T> resets() {
    owner.checkOpen();
    resets = true;
    return this;
  }
}
