package dev.thunkgraph.hashing.encoding;

import dev.thunkgraph.hashing.access.PrivateAccess;
import dev.thunkgraph.hashing.adapters.Adapters;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Moves the members between a subclass of a JDK collection, such as {@code class Page extends
 * ArrayList}, and an instance of that collection itself. It copies fields, so no overriding method
 * runs.
 */
final class InheritedMembers {
  private final Constructor<?> blank;
  private final List<Field> fields = new ArrayList<>();

  InheritedMembers(Class<?> base) throws ReflectiveOperationException {
    blank = PrivateAccess.blankConstructor(base);
    for (Class<?> at = base; at != null; at = at.getSuperclass()) {
      for (Field field : at.getDeclaredFields()) {
        if (!Modifier.isStatic(field.getModifiers())) {
          fields.add(Binding.opened(field, base));
        }
      }
    }
  }

  /** Whether a class of the JDK is a collection that can come back as itself. */
  static boolean isBase(Class<?> type) {
    return (Collection.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type))
        && Adapters.ofClass(type) != null;
  }

  /** An instance of the base class that shares the members, and is only to be read. */
  Object of(Object subclass) {
    try {
      Object base = blank.newInstance();
      copy(subclass, base);
      return base;
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("the fields were made accessible", e);
    }
  }

  /** The two share their members afterwards, so one of them must be dropped. */
  void copy(@Nullable Object from, Object to) throws IllegalAccessException {
    if (from == null) {
      throw new IllegalArgumentException("a collection has no members");
    }
    for (Field field : fields) {
      field.set(to, field.get(from));
    }
  }
}
