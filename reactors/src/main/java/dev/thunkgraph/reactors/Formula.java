package dev.thunkgraph.reactors;

import static java.util.Objects.requireNonNull;

import dev.thunkgraph.reactors.time.Ticks;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An {@link Expression} that is not a parameter: a literal, the bank index, or a function of other
 * expressions. This class also evaluates expressions, and converts their values to declared types.
 */
final class Formula<T> implements Expression<T> {
  interface Rule {
    Object apply(Object[] operands) throws Throwable;
  }

  static final Formula<Integer> BANK_INDEX = new Formula<>(null, null, List.of(), null);

  final @Nullable Object literal;

  /** The user's function or method, whose fingerprint goes into the class's hash. */
  final @Nullable Object code;

  final List<Expression<?>> operands;
  private final @Nullable Rule rule;

  /** The start of its error message: where it is written, or the empty string. */
  private String written = "";

  private Formula(
      @Nullable Object literal,
      @Nullable Object code,
      List<Expression<?>> operands,
      @Nullable Rule rule) {
    this.literal = literal;
    this.code = code;
    this.operands = operands;
    this.rule = rule;
  }

  static <T> Formula<T> literal(T value) {
    return new Formula<>(requireNonNull(value, "null is not a value"), null, List.of(), null);
  }

  static <T> Formula<T> of(Object code, List<? extends Expression<?>> operands, Rule rule) {
    return new Formula<>(null, code, List.copyOf(operands), rule);
  }

  Formula<T> at(String place) {
    written = place + ": ";
    return this;
  }

  static @Nullable Object literalOf(Expression<?> expression) {
    return expression instanceof Formula<?> formula ? formula.literal : null;
  }

  /** Calls {@code action} for each parameter that the expression uses, and for the bank index. */
  static void forEachVariable(Expression<?> expression, Consumer<Expression<?>> action) {
    if (expression instanceof Formula<?> formula && formula != BANK_INDEX) {
      formula.operands.forEach(operand -> forEachVariable(operand, action));
    } else {
      action.accept(expression);
    }
  }

  /**
   * The value of an expression.
   *
   * @param place what it is for, to name if its function fails
   */
  static Object evaluate(
      Expression<?> expression, Object[] parameters, int bankIndex, Supplier<String> place) {
    if (!(expression instanceof Formula<?> formula)) {
      return parameters[((Parameter<?>) expression).index];
    }
    if (formula.rule == null) {
      return formula.literal != null ? formula.literal : bankIndex;
    }
    Object[] values = new Object[formula.operands.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = evaluate(formula.operands.get(i), parameters, bankIndex, place);
    }
    try {
      return requireNonNull(formula.rule.apply(values), "null is not a value");
    } catch (Throwable thrown) {
      throw new ProgramException(
          formula.written + place.get() + " cannot be worked out: " + thrown, thrown);
    }
  }

  /**
   * The value as a declared type, to which an {@code int} may widen. A time may be text or ticks.
   */
  static Object convert(Object value, Class<?> type, Supplier<String> place) {
    if (type.isInstance(value)) {
      return value;
    }
    if (value instanceof Integer number && type == Long.class) {
      return number.longValue();
    }
    if ((value instanceof Integer || value instanceof Long) && type == Double.class) {
      return ((Number) value).doubleValue();
    }
    if ((value instanceof Integer || value instanceof Long || value instanceof Double)
        && type == Float.class) {
      return ((Number) value).floatValue();
    }
    if (value instanceof Integer number && type == Short.class && number == number.shortValue()) {
      return number.shortValue();
    }
    if (value instanceof Integer number && type == Byte.class && number == number.byteValue()) {
      return number.byteValue();
    }
    if (value instanceof String text && type == Character.class && text.length() == 1) {
      return text.charAt(0);
    }
    if (type.isEnum() && value instanceof String name) {
      for (Object constant : type.getEnumConstants()) {
        if (((Enum<?>) constant).name().equals(name)) {
          return constant;
        }
      }
    }
    if (type == Duration.class && (value instanceof Integer || value instanceof Long)) {
      return Duration.ofNanos(((Number) value).longValue());
    }
    if (value instanceof String text && type == Duration.class) {
      try {
        return Duration.ofNanos(Ticks.parseValue(text));
      } catch (IllegalArgumentException e) {
        throw new ProgramException(place.get() + ": " + e.getMessage(), e);
      }
    }
    throw new ProgramException(
        place.get() + " takes " + type.getName() + ", but is given " + value.getClass().getName());
  }
}
