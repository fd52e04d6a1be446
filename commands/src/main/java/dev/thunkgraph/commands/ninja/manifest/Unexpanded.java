package dev.thunkgraph.commands.ninja.manifest;

import java.util.List;
import java.util.function.UnaryOperator;

/**
 * A path or a value as it is written.
 *
 * @param parts literal texts and the names of variables in turn, starting and ending with a text
 */
record Unexpanded(List<String> parts) {
  /** Variables that double each other would otherwise fill the heap in a few lines. */
  private static final int LONGEST = 1 << 26;

  boolean isEmpty() {
    return parts.size() == 1 && parts.get(0).isEmpty();
  }

  /**
   * @throws IllegalArgumentException if the result would be too long
   */
  String expand(UnaryOperator<String> variables) {
    if (parts.size() == 1) {
      return parts.get(0);
    }
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < parts.size(); i++) {
      String part = i % 2 == 0 ? parts.get(i) : variables.apply(parts.get(i));
      if (text.length() + part.length() > LONGEST) {
        throw new IllegalArgumentException("a value expands to more than 64 MiB");
      }
      text.append(part);
    }
    return text.toString();
  }
}
