package dev.thunkgraph.hashing.state;

import dev.thunkgraph.hashing.NotInput;
import dev.thunkgraph.hashing.bytecode.JvmNames;
import dev.thunkgraph.hashing.bytecode.NoBytecodeException;
import dev.thunkgraph.hashing.effects.JdkObjects;
import dev.thunkgraph.hashing.effects.KnownLibraries;
import dev.thunkgraph.hashing.effects.LazyFields;
import dev.thunkgraph.hashing.reach.LazyInitialisation;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** The instance fields that a class declares, and which fields are never inputs. */
final class InstanceFields {
  private static final ClassValue<List<Field>> OF_CLASS =
      new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
          SortedMap<String, Field> fields = new TreeMap<>();
          try {
            for (Field field : type.getDeclaredFields()) {
              if (!Modifier.isStatic(field.getModifiers())) {
                fields.put(field.getName(), field);
              }
            }
          } catch (NoClassDefFoundError e) {
            throw new NoBytecodeException(e.getMessage() + ", a field of " + type.getName());
          }
          return List.copyOf(fields.values());
        }
      };

  private InstanceFields() {}

  /** In the order of their names. */
  static List<Field> of(Class<?> type) {
    return OF_CLASS.get(type);
  }

  /**
   * Whether a field is marked {@link NotInput}, or only holds what its object can work out again.
   */
  static boolean isLeftOut(Field field) {
    Class<?> type = field.getDeclaringClass();
    if (type.getClassLoader() == null) {
      return JdkObjects.isScratch(field);
    }
    String name = JvmNames.internal(type);
    if (KnownLibraries.contains(name) && KnownLibraries.isScratch(name, field)) {
      return true;
    }
    int modifiers = field.getModifiers();
    boolean mayBeDerived =
        !Modifier.isFinal(modifiers)
            && (Modifier.isTransient(modifiers) || field.getName().startsWith("hash"));
    return (!KnownLibraries.contains(name) && field.isAnnotationPresent(NotInput.class))
        || (mayBeDerived && !KnownLibraries.isMemoizingSupplier(name) && isDerived(field));
  }

  /** A view or a hash code that is made on first use, and that nobody can set. */
  private static boolean isDerived(Field field) {
    Class<?> type = field.getType();
    boolean isView =
        (Collection.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type))
            && KnownLibraries.contains(JvmNames.internal(field.getDeclaringClass()));
    return (isView || type == int.class)
        && LazyFields.isOnlyLazy(field)
        && LazyInitialisation.isOnlyWriterOf(field);
  }
}
