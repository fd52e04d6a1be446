package dev.thunkgraph.hashing.state;

import dev.thunkgraph.hashing.access.FieldReader;
import dev.thunkgraph.hashing.bytecode.JvmNames;
import dev.thunkgraph.hashing.classpath.ClassFile;
import dev.thunkgraph.hashing.effects.Loggers;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.objectweb.asm.Type;

/** The name of a logger of any library, and the levels that it lets through. */
final class LoggerLevels extends StateWatch.Cell {
  private record Query(Method method, List<Object> arguments) {}

  private static final ClassValue<List<Query>> QUERIES =
      new ClassValue<>() {
        @Override
        protected List<Query> computeValue(Class<?> type) {
          return queriesOf(type);
        }
      };

  private final Object logger;
  private final List<String> answers;

  LoggerLevels(String place, Object logger) {
    super("the level of " + place);
    this.logger = logger;
    this.answers = read();
  }

  static boolean isLogger(Class<?> type) {
    return Loggers.isLogger(JvmNames.internal(type));
  }

  @Override
  public boolean isUnchanged() {
    return answers.equals(read());
  }

  @Override
  public long cost() {
    return 4L * answers.size();
  }

  @Override
  public String toString() {
    return answers.toString();
  }

  private List<String> read() {
    List<String> found = new ArrayList<>();
    for (Query query : QUERIES.get(logger.getClass())) {
      try {
        found.add(String.valueOf(query.method.invoke(logger, query.arguments.toArray())));
      } catch (ReflectiveOperationException asTheOperatorWouldFind) {
        found.add("fails");
      }
    }
    return found;
  }

  /** They are taken from its supertypes too, since the class itself may not be accessible. */
  private static List<Query> queriesOf(Class<?> type) {
    SortedMap<String, Query> queries = new TreeMap<>();
    for (Class<?> at : ClassFile.hierarchy(type)) {
      for (Method method : at.getDeclaredMethods()) {
        if (Modifier.isPublic(method.getModifiers())
            && Loggers.readsLevel(method.getName(), Type.getMethodDescriptor(method))
            && method.trySetAccessible()) {
          if (method.getParameterCount() == 0) {
            queries.put(method.getName(), new Query(method, List.of()));
          } else {
            addForEachLevel(method, queries);
          }
        }
      }
    }
    return List.copyOf(queries.values());
  }

  private static void addForEachLevel(Method method, SortedMap<String, Query> queries) {
    Class<?> level = method.getParameterTypes()[0];
    for (Field constant : level.getFields()) {
      FieldReader reader =
          Modifier.isStatic(constant.getModifiers())
                  && level.isAssignableFrom(constant.getType())
                  && ClassFile.tryToInitialise(level)
              ? FieldReader.of(constant, null)
              : null;
      Object value = reader == null ? null : reader.read();
      if (value != null) {
        queries.put(method.getName() + " " + constant, new Query(method, List.of(value)));
      }
    }
  }
}
