package dev.thunkgraph.reactors;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * An {@link Expression} for a delay, offset, period, spacing or deadline. It converts the value to
 * ticks and checks it, at once if the expression is a literal.
 */
final class TimeExpression {
  static final TimeExpression ZERO = new TimeExpression(Expression.of(0L), "no delay");

  final Expression<?> expression;
  private final String place;

  /** The ticks of a literal; negative if it depends on parameters. */
  private final long constant;

  TimeExpression(Expression<?> expression, String place) {
    this.expression = expression;
    this.place = place;
    Object literal = Formula.literalOf(expression);
    this.constant = literal == null ? -1 : toTicks(literal);
  }

  long ticks(Object[] parameters) {
    return constant >= 0 ? constant : evaluate(parameters);
  }

  private long evaluate(Object[] parameters) {
    return toTicks(Formula.evaluate(expression, parameters, 0, () -> place));
  }

  private long toTicks(Object value) {
    long ticks = -1;
    if (value instanceof Duration duration) {
      ticks = TimeUnit.NANOSECONDS.convert(duration);
    } else if (value instanceof Long || value instanceof Integer) {
      ticks = ((Number) value).longValue();
    }
    if (ticks < 0) {
      throw new ProgramException(
          place + " must be a time or a whole number of ticks, from 0 up, but is " + value);
    }
    return ticks;
  }
}
