package dev.thunkgraph.hashing.bytecode;

/**
 * What is known of a string that code computes, such as the name of a resource: text with at most
 * one wildcard, {@link #ANY}.
 */
public final class StringPattern {
  /** It is also what stands for an operand in javac's recipe for a concatenation. */
  public static final String ANY = "\u0001";

  private StringPattern() {}

  public static String join(String first, String second) {
    String both = first + second;
    return isExact(both) ? both : prefixOf(both) + both.substring(both.lastIndexOf(ANY));
  }

  public static boolean isExact(String pattern) {
    return !pattern.contains(ANY);
  }

  public static String prefixOf(String pattern) {
    return isExact(pattern) ? pattern : pattern.substring(0, pattern.indexOf(ANY));
  }

  public static boolean matches(String pattern, String name) {
    return isExact(pattern)
        ? pattern.equals(name)
        : name.startsWith(prefixOf(pattern))
            && name.endsWith(pattern.substring(pattern.indexOf(ANY) + 1));
  }
}
