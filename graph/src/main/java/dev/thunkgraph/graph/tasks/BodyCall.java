package dev.thunkgraph.graph.tasks;

import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.Constant;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator1;
import dev.thunkgraph.graph.Operator2;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.graph.term.BuiltInBody;
import dev.thunkgraph.hashing.UnencodableException;
import dev.thunkgraph.hashing.Value;
import org.jspecify.annotations.Nullable;

/** Calls the body of a function or of an expanding operator on the values of a call. */
public final class BodyCall {
  private BodyCall() {}

  /** The result as a constant, or the thunk that an expanding operator goes on with. */
  static Thunk<?> reduce(Application<?> call) throws Exception {
    Operator operator = call.operator();
    if (operator.kind() != Operator.Kind.EXPANDING) {
      return new Constant<>(encodeResult(operator, invoke(call)));
    }
    if (invoke(call) instanceof Thunk<?> next) {
      return operator.definition.types.resultKeepsClasses ? Constant.keepingClasses(next) : next;
    }
    throw new NullPointerException(operator + " returned null in place of a thunk");
  }

  @SuppressWarnings("unchecked") // The operator's own type parameters typed these arguments.
  static @Nullable Object invoke(Application<?> call) throws Exception {
    Operator operator = call.operator();
    Object body = operator.body();
    if (operator instanceof Operator1) {
      return ((Operator.Function1<Object, ?>) body).apply(argument(call, 0));
    }
    if (operator instanceof Operator2) {
      return ((Operator.Function2<Object, Object, ?>) body)
          .apply(argument(call, 0), argument(call, 1));
    }
    Object[] a = new Object[call.arity()];
    for (int i = 0; i < a.length; i++) {
      a[i] = argument(call, i);
    }
    if (body instanceof BuiltInBody builtIn) {
      return builtIn.run(a);
    }
    return switch (a.length) {
      case 3 -> ((Operator.Function3<Object, Object, Object, ?>) body).apply(a[0], a[1], a[2]);
      case 4 ->
          ((Operator.Function4<Object, Object, Object, Object, ?>) body)
              .apply(a[0], a[1], a[2], a[3]);
      case 5 ->
          ((Operator.Function5<Object, Object, Object, Object, Object, ?>) body)
              .apply(a[0], a[1], a[2], a[3], a[4]);
      case 6 ->
          ((Operator.Function6<Object, Object, Object, Object, Object, Object, ?>) body)
              .apply(a[0], a[1], a[2], a[3], a[4], a[5]);
      default ->
          throw new IllegalStateException(operator + " asks questions: run it with an engine");
    };
  }

  private static Object argument(Application<?> call, int index) {
    return call.operator().definition.types.fitted(index, call.valueAt(index).get());
  }

  public static Value encodeResult(Operator operator, @Nullable Object result) {
    try {
      // A built-in operator passes on decoded values, which have a class only if it was declared.
      return operator.definition.types.resultKeepsClasses || operator.body() instanceof BuiltInBody
          ? Value.keepingClasses(result)
          : Value.of(result);
    } catch (UnencodableException e) {
      throw e.within("the result of " + operator);
    }
  }
}
