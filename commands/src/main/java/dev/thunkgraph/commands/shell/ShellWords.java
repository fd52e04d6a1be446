package dev.thunkgraph.commands.shell;

import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** Quotes words for a POSIX shell, and splits a line into words as a shell would. */
public final class ShellWords {
  private ShellWords() {}

  /** Whether {@code text} means itself wherever it stands in a script. */
  public static boolean isPlain(String text) {
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c > 'z' || !(Character.isLetterOrDigit(c) || "_-./+,:@%=".indexOf(c) >= 0)) {
        return false;
      }
    }
    return !text.isEmpty();
  }

  public static String quote(String text) {
    return isPlain(text) ? text : "'" + text.replace("'", "'\\''") + "'";
  }

  public static String join(List<String> words) {
    StringJoiner line = new StringJoiner(" ");
    for (String word : words) {
      line.add(quote(word));
    }
    return line.toString();
  }

  /**
   * Splits a line at blanks, and takes out quotes and backslashes. Nothing is expanded.
   *
   * @throws IllegalArgumentException if a quote is not closed
   */
  public static List<String> split(String line) {
    List<String> words = new ArrayList<>();
    StringBuilder word = new StringBuilder();
    boolean inWord = false;
    char quote = 0;
    for (int i = 0; i < line.length(); i++) {
      char c = line.charAt(i);
      if (quote == 0 && Character.isWhitespace(c)) {
        if (inWord) {
          words.add(word.toString());
          word.setLength(0);
        }
        inWord = false;
        continue;
      }
      inWord = true;
      if (quote == 0 ? c == '\'' || c == '"' : c == quote) {
        quote = quote == 0 ? c : 0;
      } else if (c == '\\'
          && i + 1 < line.length()
          && (quote == 0 || (quote == '"' && "\"\\$`".indexOf(line.charAt(i + 1)) >= 0))) {
        word.append(line.charAt(++i));
      } else {
        word.append(c);
      }
    }
    if (quote != 0) {
      throw new IllegalArgumentException("the quote " + quote + " is not closed");
    }
    if (inWord) {
      words.add(word.toString());
    }
    return words;
  }
}
