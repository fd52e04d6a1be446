package dev.thunkgraph.commands.ninja.manifest;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Reads the part of make's syntax in which compilers list the files that they have read. */
public final class Depfile {
  private final Set<String> inputs = new LinkedHashSet<>();
  private final StringBuilder word = new StringBuilder();
  private boolean isAfterColon;
  private boolean hasColon;

  private Depfile() {}

  /**
   * The files to the right of the colons.
   *
   * @throws ManifestException if it has words but no colon
   */
  public static List<String> inputs(String file, String text) {
    Depfile parser = new Depfile();
    for (int at = 0; at < text.length(); ) {
      at = parser.read(text, at);
    }
    parser.endWord();
    if (!parser.hasColon && !text.isBlank()) {
      throw new ManifestException(file + ":1: a depfile needs a ':' after its targets");
    }
    return List.copyOf(parser.inputs);
  }

  /** Takes one character or one escape, and gives the index after it. */
  private int read(String text, int at) {
    char c = text.charAt(at);
    if (c == '\\') {
      return readBackslashes(text, at);
    }
    if (isBlank(text, at)) {
      endWord();
      isAfterColon &= c != '\n';
    } else {
      word.append(c);
    }
    return at + (text.startsWith("$$", at) ? 2 : 1);
  }

  /** Backslashes stand for themselves, except before a line break, a space, a # or a colon. */
  private int readBackslashes(String text, int start) {
    int end = start;
    while (text.startsWith("\\", end)) {
      end++;
    }
    int count = end - start;
    if (text.startsWith("\n", end) || text.startsWith("\r\n", end)) {
      word.append("\\".repeat(count - 1));
      endWord();
      return text.indexOf('\n', end) + 1;
    }
    boolean isSpace = text.startsWith(" ", end) && count % 2 == 1;
    if (isSpace
        || text.startsWith("#", end)
        || (text.startsWith(":", end) && !isBlank(text, end + 1))) {
      word.append("\\".repeat(isSpace ? count / 2 : count - 1)).append(text.charAt(end));
      return end + 1;
    }
    word.append(text, start, end);
    return end;
  }

  private static boolean isBlank(String text, int at) {
    return at == text.length() || " \t\r\n\0".indexOf(text.charAt(at)) >= 0;
  }

  private void endWord() {
    boolean endsTargets = word.length() > 0 && word.charAt(word.length() - 1) == ':';
    int length = word.length() - (endsTargets ? 1 : 0);
    if (isAfterColon && length > 0) {
      inputs.add(word.substring(0, length));
    }
    isAfterColon |= endsTargets;
    hasColon |= endsTargets;
    word.setLength(0);
  }
}
