package dev.thunkgraph.hashing.code;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Tells the code that is followed from libraries. Folders are followed, and so is the jar that a
 * function comes from, but for the packages of other organisations that are bundled in it.
 */
final class OwnCode {
  private static final Set<String> DOMAINS =
      Set.of("com", "org", "net", "io", "dev", "info", "ch", "de", "it", "edu", "javax", "jakarta");

  final Class<?> function;
  final @Nullable Entry home;

  private final String organisation;

  OwnCode(Class<?> function) {
    this.function = function;
    home = Origin.of(function).entry;
    organisation = organisationOf(function.getName());
  }

  boolean contains(Class<?> type) {
    if (Origin.isFixed(type)) {
      return false;
    }
    Entry entry = Origin.of(type).entry;
    return entry == null || !entry.isJar || (entry == home && !isBundled(type.getName()));
  }

  /** Whether a class of the function's own jar is a library's. */
  boolean isBundled(String className) {
    String owner = organisationOf(className);
    return !owner.isEmpty() && !owner.equals(organisation);
  }

  /** How the names of the files start that were written together with a class, in whatever jar. */
  static String folderOfProgram(Class<?> type) {
    String name = type.getName();
    String owner = organisationOf(name);
    return (owner.isEmpty() ? name.substring(0, name.indexOf('.') + 1) : owner + ".")
        .replace('.', '/');
  }

  /** {@code com.example} for {@code com.example.app.Main}; empty if no domain name leads. */
  private static String organisationOf(String className) {
    int first = className.indexOf('.');
    int second = className.indexOf('.', first + 1);
    return second > 0 && DOMAINS.contains(className.substring(0, first))
        ? className.substring(0, second)
        : "";
  }
}
