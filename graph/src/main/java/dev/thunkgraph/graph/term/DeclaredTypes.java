package dev.thunkgraph.graph.term;

import dev.thunkgraph.hashing.UnencodableException;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.hashing.bytecode.PerClassSlot;
import dev.thunkgraph.hashing.encoding.ValueTypes;
import dev.thunkgraph.hashing.state.Lambdas;
import java.lang.invoke.MethodType;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The types that a function is declared to take and give. Where one names a class of collection,
 * such as {@code ArrayList}, an unmodifiable copy would not fit, so collections keep their classes.
 */
public final class DeclaredTypes {
  private static final DeclaredTypes UNKNOWN = new DeclaredTypes(List.of(), null, false, false);

  private static final PerClassSlot<DeclaredTypes> OF_CLASS = new PerClassSlot<>();

  private final List<Type> parameters;

  /** Null unless the function is a lambda. Only those are checked. */
  private final @Nullable Class<?> result;

  public final boolean argumentsKeepClasses;
  public final boolean resultKeepsClasses;
  private volatile boolean isChecked;

  private DeclaredTypes(
      List<Type> parameters,
      @Nullable Class<?> result,
      boolean argumentsKeepClasses,
      boolean resultKeepsClasses) {
    this.parameters = parameters;
    this.result = result;
    this.argumentsKeepClasses = argumentsKeepClasses;
    this.resultKeepsClasses = resultKeepsClasses;
  }

  static DeclaredTypes of(Object body) {
    if (body instanceof BuiltInBody) {
      return UNKNOWN;
    }
    DeclaredTypes known = OF_CLASS.get(body.getClass()).get();
    if (known == null) {
      SerializedLambda lambda = Lambdas.describe(body).orElse(null);
      known = lambda == null ? ofClass(body.getClass()) : ofLambda(body, lambda);
      OF_CLASS.get(body.getClass()).set(known);
    }
    return known;
  }

  /**
   * Refuses a type that no value has, so that the mistake shows where it was written.
   *
   * @param first the first parameter that takes a value
   * @param givesValue false if the function gives a thunk or a stage
   */
  public void check(String operator, int first, boolean givesValue) {
    if (result != null && !isChecked) {
      for (int i = first; i < parameters.size(); i++) {
        check(ValueTypes.erased(parameters.get(i)), "argument " + (i + 1), operator);
      }
      if (givesValue) {
        check(result, "the result", operator);
      }
      isChecked = true;
    }
  }

  private static void check(Class<?> type, String place, String operator) {
    try {
      Value.checkType(type);
    } catch (UnencodableException e) {
      throw e.within(place + " of " + operator);
    }
  }

  /** An argument may come from an operator whose type arguments were erased. */
  public Object fitted(int index, Object argument) {
    return argumentsKeepClasses ? ValueTypes.fitted(argument, parameters.get(index)) : argument;
  }

  /**
   * The classes are those of the operator: a method may return a {@code HashMap} where that has
   * only {@code Map}. Their type arguments are erased, but for those of the method behind it and of
   * the field that holds the operator.
   */
  private static DeclaredTypes ofLambda(Object body, SerializedLambda lambda) {
    ClassLoader loader = body.getClass().getClassLoader();
    MethodType erased = Lambdas.typeOf(body, lambda);
    List<Type> parameters = new ArrayList<>(erased.parameterList());
    List<Type> declared = new ArrayList<>(parameters);
    List<Type> results = new ArrayList<>(List.of(erased.returnType()));
    Method method = methodBehind(lambda, loader);
    if (method != null) {
      parameters.addAll(List.of(method.getGenericParameterTypes()));
      refine(declared, List.of(method.getGenericParameterTypes()));
      if (method.getGenericReturnType() instanceof ParameterizedType generic) {
        results.addAll(List.of(generic.getActualTypeArguments()));
      }
    }
    for (List<Type> types : OperatorDeclarations.typeArgumentsOf(lambda, loader)) {
      parameters.addAll(types.subList(0, types.size() - 1));
      refine(declared, types.subList(0, types.size() - 1));
      results.add(types.get(types.size() - 1));
    }
    return new DeclaredTypes(
        declared, erased.returnType(), namesAny(parameters), namesAny(results));
  }

  /**
   * Gives parameters their type arguments. The lists end together, as a receiver is in only one.
   */
  private static void refine(List<Type> parameters, List<Type> generic) {
    for (int back = 1; back <= Math.min(parameters.size(), generic.size()); back++) {
      Type type = generic.get(generic.size() - back);
      int index = parameters.size() - back;
      if (ValueTypes.namesCollectionClass(type)
          && ValueTypes.erased(type) == ValueTypes.erased(parameters.get(index))) {
        parameters.set(index, type);
      }
    }
  }

  /** A class that implements a function has its parameters and its result as type arguments. */
  private static DeclaredTypes ofClass(Class<?> body) {
    for (Type face : body.getGenericInterfaces()) {
      if (face instanceof ParameterizedType function
          && function.getTypeName().startsWith("dev.thunkgraph.graph.Operator$Function")) {
        List<Type> types = List.of(function.getActualTypeArguments());
        List<Type> parameters = types.subList(0, types.size() - 1);
        Type result = types.get(parameters.size());
        return new DeclaredTypes(
            parameters, null, namesAny(parameters), ValueTypes.namesCollectionClass(result));
      }
    }
    return UNKNOWN;
  }

  private static boolean namesAny(List<Type> types) {
    for (Type type : types) {
      if (ValueTypes.namesCollectionClass(type)) {
        return true;
      }
    }
    return false;
  }

  /** Null unless it is a method reference. A lambda's own method has no type arguments. */
  private static @Nullable Method methodBehind(SerializedLambda lambda, ClassLoader loader) {
    if (lambda.getImplMethodName().contains("lambda$")) {
      return null;
    }
    try {
      return Class.forName(lambda.getImplClass().replace('/', '.'), false, loader)
          .getDeclaredMethod(
              lambda.getImplMethodName(),
              MethodType.fromMethodDescriptorString(lambda.getImplMethodSignature(), loader)
                  .parameterArray());
    } catch (ReflectiveOperationException | LinkageError constructorOrUnusable) {
      return null;
    }
  }
}
