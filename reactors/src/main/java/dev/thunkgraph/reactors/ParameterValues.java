package dev.thunkgraph.reactors;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Computes the parameter values of a new instance, from the arguments that it is given and the
 * defaults of its class.
 */
final class ParameterValues {
  private static final Object[] NONE = {};

  private ParameterValues() {}

  /** The values for a declared child. Parameters that are not {@code wanted} may be left null. */
  static Object[] of(Child child, int bankIndex, Object[] outer, Predicate<Parameter<?>> wanted) {
    return bind(child.type, child.arguments, outer, bankIndex, wanted, child);
  }

  static Object[] of(ReactorClass type, Map<String, ?> given, Predicate<Parameter<?>> wanted) {
    if (given.isEmpty()) {
      return bind(type, Map.of(), NONE, 0, wanted, null);
    }
    Map<Parameter<?>, Expression<?>> arguments = new HashMap<>();
    given.forEach(
        (name, value) -> {
          if (!(type.names.get(name) instanceof Parameter<?> parameter)) {
            throw type.error("it has no parameter " + name + ", only " + type.parameters);
          }
          arguments.put(parameter, Expression.of(value));
        });
    return bind(type, arguments, NONE, 0, wanted, null);
  }

  /** The default of a parameter that has one, given the values of the parameters before it. */
  static Object defaultOf(Parameter<?> parameter, Object[] earlier) {
    Supplier<String> place = () -> parameter.owner + ": the parameter " + parameter;
    Object value = Formula.evaluate(Objects.requireNonNull(parameter.byDefault), earlier, 0, place);
    return Formula.convert(value, parameter.type, () -> parameter.owner.place + place.get());
  }

  private static Object[] bind(
      ReactorClass type,
      Map<Parameter<?>, Expression<?>> arguments,
      Object[] outer,
      int bankIndex,
      Predicate<Parameter<?>> wanted,
      @Nullable Child child) {
    String at = (child == null ? type : child.owner).place;
    Object[] values = type.parameters.isEmpty() ? NONE : new Object[type.parameters.size()];
    for (Parameter<?> parameter : type.parameters) {
      Supplier<String> place =
          () ->
              child == null
                  ? type + ": the parameter " + parameter
                  : child.owner + ": the parameter " + child + "." + parameter;
      Expression<?> argument = arguments.get(parameter);
      Expression<?> expression = argument != null ? argument : parameter.byDefault;
      if (expression == null) {
        throw new ProgramException(at + place.get() + " has no default, and is given no value");
      }
      if (wanted.test(parameter) || Formula.literalOf(expression) != null) {
        Object value =
            Formula.evaluate(expression, argument != null ? outer : values, bankIndex, place);
        values[parameter.index] = Formula.convert(value, parameter.type, () -> at + place.get());
      }
    }
    return values;
  }
}
