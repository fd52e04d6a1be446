package dev.thunkgraph.graph.term;

import dev.thunkgraph.hashing.encoding.ValueTypes;
import dev.thunkgraph.hashing.state.Lambdas;
import java.lang.invoke.MethodType;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Whether a function's parameters, and its result, are declared with a class of collection such as
 * {@code ArrayList}. An unmodifiable copy would not fit there.
 *
 * @param parameters their classes, which matter only if {@code inArguments}
 */
public record DeclaredCollections(
    boolean inArguments, boolean inResult, List<Class<?>> parameters) {
  private static final DeclaredCollections NONE = new DeclaredCollections(false, false, List.of());

  /** A built-in operator passes on decoded values, which have a class only if it was declared. */
  private static final DeclaredCollections BUILT_IN =
      new DeclaredCollections(false, true, List.of());

  private static final ClassValue<AtomicReference<@Nullable DeclaredCollections>> OF_CLASS =
      new ClassValue<>() {
        @Override
        protected AtomicReference<@Nullable DeclaredCollections> computeValue(Class<?> type) {
          return new AtomicReference<>();
        }
      };

  static DeclaredCollections of(Object body) {
    if (body instanceof BuiltInBody) {
      return BUILT_IN;
    }
    DeclaredCollections known = OF_CLASS.get(body.getClass()).get();
    if (known == null) {
      SerializedLambda lambda = Lambdas.describe(body).orElse(null);
      known =
          lambda == null ? ofClass(body.getClass()) : of(lambda, body.getClass().getClassLoader());
      OF_CLASS.get(body.getClass()).set(known);
    }
    return known;
  }

  /** An argument that came from a thunk, such as a constant, which knew nothing of its class. */
  public Object fitted(int index, Object argument) {
    return inArguments ? ValueTypes.fitted(argument, parameters.get(index)) : argument;
  }

  /**
   * The classes are those of the operator: a method may return a {@code HashMap} where that has
   * only {@code Map}. But only the method tells their type arguments.
   */
  private static DeclaredCollections of(SerializedLambda lambda, ClassLoader loader) {
    MethodType erased =
        MethodType.fromMethodDescriptorString(lambda.getInstantiatedMethodType(), loader);
    List<Type> parameters = new ArrayList<>(erased.parameterList());
    List<Type> results = new ArrayList<>(List.of(erased.returnType()));
    Method method = methodBehind(lambda, loader);
    if (method != null) {
      parameters.addAll(List.of(method.getGenericParameterTypes()));
      if (method.getGenericReturnType() instanceof ParameterizedType generic) {
        results.addAll(List.of(generic.getActualTypeArguments()));
      }
    }
    return new DeclaredCollections(namesAny(parameters), namesAny(results), erased.parameterList());
  }

  /** A class that implements a function has its parameters and its result as type arguments. */
  private static DeclaredCollections ofClass(Class<?> body) {
    for (Type face : body.getGenericInterfaces()) {
      if (face instanceof ParameterizedType function
          && function.getTypeName().startsWith("dev.thunkgraph.graph.Operator$Function")) {
        List<Type> types = List.of(function.getActualTypeArguments());
        List<Type> parameters = types.subList(0, types.size() - 1);
        return new DeclaredCollections(
            namesAny(parameters),
            ValueTypes.namesCollectionClass(types.get(parameters.size())),
            parameters.stream().<Class<?>>map(DeclaredCollections::erased).toList());
      }
    }
    return NONE;
  }

  private static Class<?> erased(Type type) {
    Type raw = type instanceof ParameterizedType generic ? generic.getRawType() : type;
    return raw instanceof Class<?> plain ? plain : Object.class;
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
