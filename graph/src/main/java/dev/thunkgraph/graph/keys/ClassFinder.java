package dev.thunkgraph.graph.keys;

import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.term.AbstractOperator;
import dev.thunkgraph.graph.term.KnownOperators;
import dev.thunkgraph.graph.term.LoadingBody;
import dev.thunkgraph.hashing.Value;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Finds the classes of a stored result where the thunk that gave it would have: in the loaders of
 * its own operator and values, then of those beneath it, then of any operator.
 */
public final class ClassFinder implements Function<String, Optional<Class<?>>> {
  private static final int ARGUMENTS_SEARCHED = 256;

  private final Application<?> root;

  public ClassFinder(Application<?> root) {
    this.root = root;
  }

  @Override
  public Optional<Class<?>> apply(String name) {
    Set<ClassLoader> tried = new HashSet<>();
    ArrayDeque<Application<?>> pending = new ArrayDeque<>();
    int budget = ARGUMENTS_SEARCHED;
    Class<?> found = null;
    for (Application<?> thunk = root; thunk != null && found == null; thunk = pending.poll()) {
      Object body = thunk.operator().body();
      found =
          body instanceof LoadingBody loading
              ? loading.findClass(name).orElse(null)
              : load(name, body.getClass(), tried);
      for (int i = 0; i < Math.min(thunk.arity(), 4) && found == null && budget-- > 0; i++) {
        if (thunk.at(i) instanceof Value value) {
          for (Class<?> type : value.classes()) {
            found = found != null ? found : load(name, type, tried);
          }
        } else {
          pending.add((Application<?>) thunk.at(i));
        }
      }
    }
    if (found == null) {
      for (AbstractOperator<?> operator : KnownOperators.all()) {
        found = found != null ? found : load(name, operator.body().getClass(), tried);
      }
    }
    return Optional.ofNullable(found);
  }

  private static @Nullable Class<?> load(String name, Class<?> beside, Set<ClassLoader> tried) {
    try {
      ClassLoader loader = beside.getClassLoader();
      return tried.add(loader) ? Class.forName(name, false, loader) : null;
    } catch (ClassNotFoundException | NoClassDefFoundError absent) {
      return null;
    }
  }
}
