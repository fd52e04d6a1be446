package dev.thunkgraph.reactors.lf.syntax;

import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * Lexical scanning of Java text: finds its words, and blanks out its comments and literals. It does
 * not parse.
 */
public final class JavaText {
  /** Receives the start and end of each word. */
  public interface WordVisitor {
    void visit(int start, int end);
  }

  private JavaText() {}

  /** A Java identifier that is derived from a file's name. */
  public static String nameOf(String file) {
    String stem = file.substring(file.lastIndexOf('/') + 1).replaceFirst("\\.[^.]*$", "");
    String name = stem.replaceAll("[^\\p{L}\\p{Nd}_]", "_");
    return name.isEmpty() || Character.isDigit(name.charAt(0)) ? "_" + name : name;
  }

  /** The names and keywords outside comments and literals. */
  public static Set<String> words(String java) {
    Set<String> words = new LinkedHashSet<>();
    forEachWord(mask(java), (start, end) -> words.add(java.substring(start, end)));
    return words;
  }

  /** The type of a string, character, boolean or number. */
  static String typeOfLiteral(String literal) {
    if (literal.startsWith("\"")) {
      return "String";
    }
    if (literal.startsWith("'")) {
      return "char";
    }
    if (literal.equals("true") || literal.equals("false")) {
      return "boolean";
    }
    if (literal.matches(".*[lL]")) {
      return "long";
    }
    if (literal.matches("-?(0[xX].*|[0-9_]+)")) {
      return "int";
    }
    return literal.matches(".*[fF]") ? "float" : "double";
  }

  /** Whether there is nothing but spaces and comments. */
  public static boolean isBlank(String java) {
    return mask(java).isBlank() && java.indexOf('"') < 0 && java.indexOf('\'') < 0;
  }

  public static void forEachWord(String masked, WordVisitor visitor) {
    for (int start = 0; start < masked.length(); ) {
      int end = start;
      while (end < masked.length() && Character.isJavaIdentifierPart(masked.codePointAt(end))) {
        end += Character.charCount(masked.codePointAt(end));
      }
      if (end > start) {
        visitor.visit(start, end);
      }
      start = end + 1;
    }
  }

  /** The same text with spaces for its comments and literals. */
  public static String mask(String java) {
    char[] masked = java.toCharArray();
    for (int start = 0; start < masked.length; ) {
      int end = endOfMasked(java, start);
      Arrays.fill(masked, start, end, ' ');
      start = Math.max(end, start + 1);
    }
    return new String(masked);
  }

  /** The end of the comment or literal that starts here, or {@code start} if none does. */
  private static int endOfMasked(String java, int start) {
    return switch (java.charAt(start)) {
      case '/' ->
          java.startsWith("//", start)
              ? endOf(java, start + 2, "\n")
              : java.startsWith("/*", start) ? endOf(java, start + 2, "*/") : start;
      case '"' ->
          java.startsWith("\"\"\"", start)
              ? endOf(java, start + 3, "\"\"\"")
              : endOf(java, start + 1, "\"");
      case '\'' -> endOf(java, start + 1, "'");
      default -> start;
    };
  }

  private static int endOf(String java, int from, String mark) {
    boolean hasEscapes = mark.charAt(0) == '"' || mark.charAt(0) == '\'';
    for (int i = from; i < java.length(); i++) {
      if (java.startsWith(mark, i) || (mark.length() == 1 && java.charAt(i) == '\n')) {
        return i + mark.length();
      }
      i += hasEscapes && java.charAt(i) == '\\' ? 1 : 0;
    }
    return java.length();
  }

  /** The nearest character that is no space, going by {@code step}; a space if there is none. */
  public static char neighbour(String masked, int from, int step) {
    for (int i = from; i >= 0 && i < masked.length(); i += step) {
      if (!Character.isWhitespace(masked.charAt(i))) {
        return masked.charAt(i);
      }
    }
    return ' ';
  }
}
