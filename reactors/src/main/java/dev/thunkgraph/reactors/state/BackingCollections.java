package dev.thunkgraph.reactors.state;

import dev.thunkgraph.hashing.access.PrivateAccess;
import java.lang.reflect.Field;
import java.util.Optional;
import java.util.Set;

/** Finds the collection behind a view such as {@code unmodifiableSet(map.keySet())}. */
final class BackingCollections {
  /** The names of the fields in which the JDK's views hold what they show. */
  private static final Set<String> NAMES = Set.of("a", "c", "m", "root", "this$0");

  private static final ClassValue<Optional<Field>> BACKING =
      new ClassValue<>() {
        @Override
        protected Optional<Field> computeValue(Class<?> type) {
          for (Class<?> at = type;
              at != null && at.getName().matches("java\\.util\\.\\w+\\$.*");
              at = at.getSuperclass()) {
            for (Field field : at.getDeclaredFields()) {
              if (NAMES.contains(field.getName()) && PrivateAccess.open(field)) {
                return Optional.of(field);
              }
            }
          }
          return Optional.empty();
        }
      };

  private BackingCollections() {}

  /** The object itself, if it is no view. */
  static Object of(Object view) {
    try {
      Optional<Field> field = BACKING.get(view.getClass());
      return field.isEmpty() ? view : of(field.get().get(view));
    } catch (IllegalAccessException e) {
      throw new LinkageError("the field was made accessible", e);
    }
  }
}
