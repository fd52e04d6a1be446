package dev.thunkgraph.graph.term;

import dev.thunkgraph.hashing.encoding.ValueTypes;
import dev.thunkgraph.hashing.state.Lambdas;
import java.lang.invoke.MethodType;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Whether a function's parameters, and its result, are declared with a class of collection such as
 * {@code ArrayList}. An unmodifiable copy would not fit there.
 */
public record DeclaredCollections(boolean inArguments, boolean inResult) {
  private static final DeclaredCollections NONE = new DeclaredCollections(false, false);

  private static final ClassValue<AtomicReference<@Nullable DeclaredCollections>> OF_CLASS =
      new ClassValue<>() {
        @Override
        protected AtomicReference<@Nullable DeclaredCollections> computeValue(Class<?> type) {
          return new AtomicReference<>();
        }
      };

  static DeclaredCollections of(Object body) {
    if (body instanceof BuiltInBody) {
      return NONE;
    }
    DeclaredCollections known = OF_CLASS.get(body.getClass()).get();
    if (known == null) {
      SerializedLambda lambda = Lambdas.describe(body).orElse(null);
      known = lambda == null ? NONE : of(lambda, body.getClass().getClassLoader());
      OF_CLASS.get(body.getClass()).set(known);
    }
    return known;
  }

  private static DeclaredCollections of(SerializedLambda lambda, ClassLoader loader) {
    MethodType erased =
        MethodType.fromMethodDescriptorString(lambda.getInstantiatedMethodType(), loader);
    List<Type> parameters = new ArrayList<>(erased.parameterList());
    List<Type> results = new ArrayList<>(List.of(erased.returnType()));
    Method method = methodBehind(lambda, loader);
    if (method != null) {
      parameters.addAll(List.of(method.getGenericParameterTypes()));
      results.add(method.getGenericReturnType());
    }
    return new DeclaredCollections(namesAny(parameters), namesAny(results));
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
