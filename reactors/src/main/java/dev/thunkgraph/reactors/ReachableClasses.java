package dev.thunkgraph.reactors;

import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.reactors.state.PreambleNames;
import java.lang.reflect.Method;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The reactor classes that a main class can instantiate, directly or not. It seals them, and
 * answers questions about them all, such as whether the program is pure.
 */
final class ReachableClasses {
  final List<ReactorClass> all;

  /** The parameters that a width depends on, in their own class or beneath it. */
  private final Set<Expression<?>> structural = new HashSet<>();

  private final Map<ReactorClass, Set<ReactorClass>> reached = new ConcurrentHashMap<>();

  ReachableClasses(ReactorClass main) {
    all = List.copyOf(reachedFrom(List.of(main)));
    all.forEach(ReactorClass::seal);
    for (int known = -1; known < structural.size(); ) {
      known = structural.size();
      for (int i = all.size() - 1; i >= 0; i--) {
        findStructural(all.get(i));
      }
    }
  }

  static List<ReactorClass> namedBy(ReactorClass type) {
    List<ReactorClass> named = new ArrayList<>();
    type.children.forEach(child -> named.add(child.type));
    named.addAll(type.created());
    return named;
  }

  private static Set<ReactorClass> reachedFrom(List<ReactorClass> first) {
    Set<ReactorClass> found = new LinkedHashSet<>();
    for (ArrayDeque<ReactorClass> pending = new ArrayDeque<>(first); !pending.isEmpty(); ) {
      ReactorClass type = pending.poll();
      if (found.add(type)) {
        pending.addAll(namedBy(type));
      }
    }
    return found;
  }

  /** Whether an instance of one class can have one of the other beneath it. */
  boolean reaches(ReactorClass from, ReactorClass to) {
    return reached.computeIfAbsent(from, type -> reachedFrom(namedBy(type))).contains(to);
  }

  private void findStructural(ReactorClass type) {
    type.inputs.forEach(port -> markStructural(port.width));
    type.outputs.forEach(port -> markStructural(port.width));
    for (Child child : type.children) {
      if (child.width != null) {
        markStructural(child.width);
      }
      child.arguments.forEach(
          (parameter, argument) -> {
            if (isStructural(parameter)) {
              markStructural(argument);
            }
          });
    }
    for (Parameter<?> parameter : type.parameters) {
      if (isStructural(parameter) && parameter.byDefault != null) {
        markStructural(parameter.byDefault);
      }
    }
  }

  private void markStructural(Expression<?> expression) {
    Formula.forEachVariable(expression, structural::add);
  }

  boolean isStructural(Parameter<?> parameter) {
    return structural.contains(parameter);
  }

  /** Why a program cannot be answered from the store, if it cannot. */
  Optional<String> impurity() {
    for (ReactorClass type : all) {
      if (type.factory != null && !type.isPure) {
        return Optional.of(type + " is native, and not declared pure");
      }
      for (Reaction<?> reaction : type.reactions) {
        if (!reaction.isDeclaredPure()) {
          return Optional.of(reaction + " of " + type + " is not declared pure");
        }
        if (reaction.deadline != null) {
          return Optional.of(reaction + " of " + type + " has a deadline");
        }
      }
      for (Element event : type.events) {
        if (event instanceof Action<?> action && action.isPhysical) {
          return Optional.of(action + " of " + type + " is a physical action");
        }
        if (event instanceof Action<?> action && action.handler != null) {
          return Optional.of(action + " of " + type + " is a watchdog");
        }
      }
      for (Connection connection : type.connections) {
        if (connection.isPhysical) {
          return Optional.of(connection + " of " + type + " is physical");
        }
      }
    }
    return Optional.empty();
  }

  boolean havePhysicalActions() {
    for (ReactorClass type : all) {
      for (Element event : type.events) {
        if (event instanceof Action<?> action && action.isPhysical) {
          return true;
        }
      }
    }
    return false;
  }

  boolean haveDeadlines() {
    for (ReactorClass type : all) {
      for (Reaction<?> reaction : type.reactions) {
        if (reaction.deadline != null) {
          return true;
        }
      }
    }
    return false;
  }

  boolean applyOperators() {
    for (ReactorClass type : all) {
      for (Reaction<?> reaction : type.reactions) {
        if (reaction.bodySource != null && reaction.bodySource.code() instanceof Operator) {
          return true;
        }
      }
    }
    return false;
  }

  /**
   * Looks up a Java class by name, in the class loaders that the program's code and types come
   * from.
   */
  Function<String, Optional<Class<?>>> finder() {
    Set<ClassLoader> loaders = new LinkedHashSet<>();
    for (ReactorClass type : all) {
      List<Object> known = new ArrayList<>();
      for (Reaction<?> reaction : type.reactions) {
        Object code = reaction.bodySource == null ? reaction : reaction.bodySource.code();
        known.add(code instanceof Operator operator ? operator.body() : code);
      }
      known.add(type);
      if (type.factory != null) {
        known.add(
            type.factory instanceof StaticMethods.Instantiation it ? it.method() : type.factory);
      }
      type.variables.forEach(state -> known.add(state.type));
      type.parameters.forEach(parameter -> known.add(parameter.type));
      type.inputs.forEach(port -> known.add(port.type));
      type.outputs.forEach(port -> known.add(port.type));
      known.forEach(object -> loaders.add(classOf(object).getClassLoader()));
    }
    loaders.add(Thread.currentThread().getContextClassLoader());
    return name -> {
      for (ClassLoader loader : loaders) {
        try {
          return Optional.of(Class.forName(name, false, loader));
        } catch (ClassNotFoundException notThere) {
          // The next loader may have it.
        }
      }
      return PreambleNames.successorOf(name, loaders);
    };
  }

  List<ClassLoader> generatedLoaders() {
    Set<ClassLoader> loaders = new LinkedHashSet<>();
    for (ReactorClass type : all) {
      Stream.concat(
              type.reactions.stream()
                  .map(it -> it.bodySource == null ? null : it.bodySource.code()),
              Stream.of(
                  type.factory instanceof StaticMethods.Instantiation it ? it.method() : null))
          .filter(code -> code != null && PreambleNames.isGenerated(classOf(code)))
          .forEach(code -> loaders.add(classOf(code).getClassLoader()));
    }
    return List.copyOf(loaders);
  }

  private static Class<?> classOf(Object object) {
    if (object instanceof Method method) {
      return method.getDeclaringClass();
    }
    return object instanceof Class<?> type ? type : object.getClass();
  }
}
