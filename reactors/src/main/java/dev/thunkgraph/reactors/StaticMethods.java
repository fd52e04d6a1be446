package dev.thunkgraph.reactors;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Objects;

/**
 * Turns static Java methods, as JSON programs name them, into bodies, factories and expressions,
 * and checks their signatures.
 */
final class StaticMethods {
  private StaticMethods() {}

  /** The body that {@code method} makes of the arguments, or one that calls it with them. */
  @SuppressWarnings("unchecked")
  static <C extends Context> Body<C> body(Method method, Class<?> context, List<?> arguments) {
    Class<?>[] types = method.getParameterTypes();
    int first = Body.class.isAssignableFrom(method.getReturnType()) ? 0 : 1;
    if (types.length != first + arguments.size()
        || (first == 1 && !types[0].isAssignableFrom(context))) {
      throw new ProgramException(
          nameOf(method)
              + " must take "
              + (first == 0 ? "" : "a " + context.getSimpleName() + " and then ")
              + arguments);
    }
    for (int i = 0; i < arguments.size(); i++) {
      Object argument = arguments.get(i);
      if (!types[first + i].isInstance(argument)) {
        throw new ProgramException(
            nameOf(method)
                + " takes a "
                + types[first + i].getSimpleName()
                + " for "
                + argument
                + ", which is a "
                + argument.getClass().getSimpleName());
      }
    }
    checkArity(method, types.length);
    try {
      if (first == 0) {
        return (Body<C>) call(method, arguments.toArray());
      }
      MethodHandle handle = MethodHandles.lookup().unreflect(method).asFixedArity();
      return new Call<>(
          MethodHandles.insertArguments(handle, 1, arguments.toArray())
              .asType(MethodType.methodType(void.class, Context.class)));
    } catch (Throwable thrown) {
      throw new ProgramException(nameOf(method) + " gives no body: " + thrown, thrown);
    }
  }

  static Reactor.Factory factory(Method method) {
    checkArity(method, 1);
    if (!Reactor.class.isAssignableFrom(method.getReturnType())
        || method.getParameterTypes()[0] != Reactor.Host.class) {
      throw new ProgramException(nameOf(method) + " must take a Reactor.Host and return a Reactor");
    }
    return new Instantiation(method);
  }

  record Instantiation(Method method) implements Reactor.Factory {
    @Override
    public Reactor instantiate(Reactor.Host host) throws Exception {
      try {
        return (Reactor) method.invoke(null, host);
      } catch (InvocationTargetException e) {
        throw e.getCause() instanceof Exception thrown ? thrown : e;
      }
    }
  }

  static void checkArity(Method method, int arity) {
    if (!Modifier.isStatic(method.getModifiers())) {
      throw new ProgramException(nameOf(method) + " must be static");
    }
    if (method.getParameterCount() != arity) {
      throw new ProgramException(
          nameOf(method) + " takes " + method.getParameterCount() + " arguments, not " + arity);
    }
    method.trySetAccessible();
  }

  /** Calls a static method, and throws what it throws. */
  static Object call(Method method, Object[] arguments) throws Throwable {
    try {
      return Objects.requireNonNull(method.invoke(null, arguments), "null is not a value");
    } catch (InvocationTargetException e) {
      throw Objects.requireNonNull(e.getCause());
    }
  }

  static String nameOf(Method method) {
    return method.getDeclaringClass().getName() + "#" + method.getName();
  }

  private record Call<C extends Context>(MethodHandle bound) implements Body<C> {
    @Override
    public void run(C context) throws Exception {
      try {
        bound.invokeExact((Context) context);
      } catch (Exception | Error e) {
        throw e;
      } catch (Throwable other) {
        throw new IllegalStateException(other);
      }
    }
  }
}
