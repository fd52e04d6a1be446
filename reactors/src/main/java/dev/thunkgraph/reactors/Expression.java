package dev.thunkgraph.reactors;

import dev.thunkgraph.graph.Operator;
import java.io.Serializable;
import java.lang.reflect.Method;
import java.util.List;

/**
 * A pure function of an instance's parameters. A width must give an integer; a time gives a {@code
 * Duration}, at one tick a nanosecond, or an integer count of ticks.
 */
public sealed interface Expression<T> permits Parameter, Formula {
  /** Makes a new object each time. */
  @FunctionalInterface
  interface Maker<T> extends Serializable {
    T make() throws Exception;
  }

  static <T> Expression<T> of(T value) {
    return Formula.literal(value);
  }

  /** In the argument of a child: its index in its bank, or 0. */
  static Expression<Integer> bankIndex() {
    return Formula.BANK_INDEX;
  }

  /** An initial value that is made anew for each instance. */
  static <T> Expression<T> fresh(Maker<T> maker) {
    return Formula.of(maker, List.of(), operands -> maker.make());
  }

  /**
   * What a static method gives for the values of the operands.
   *
   * @param at where it is written, such as {@code Ping.lf:3:1}, to name if the method fails
   */
  static Expression<Object> call(Method method, List<? extends Expression<?>> operands, String at) {
    StaticMethods.checkArity(method, operands.size());
    return Formula.<Object>of(method, operands, values -> StaticMethods.call(method, values))
        .at(at);
  }

  @SuppressWarnings("unchecked")
  default <R> Expression<R> map(Operator.Function1<? super T, R> function) {
    return Formula.of(function, List.of(this), values -> function.apply((T) values[0]));
  }

  @SuppressWarnings("unchecked")
  default <U, R> Expression<R> combine(
      Expression<U> other, Operator.Function2<? super T, ? super U, R> function) {
    return Formula.of(
        function, List.of(this, other), values -> function.apply((T) values[0], (U) values[1]));
  }
}
