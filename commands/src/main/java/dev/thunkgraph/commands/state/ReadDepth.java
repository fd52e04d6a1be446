package dev.thunkgraph.commands.state;

import org.jspecify.annotations.Nullable;

/**
 * How much of a path a command depends on, from its existence to all that is beneath it. Each depth
 * includes those before it.
 */
public enum ReadDepth {
  /** Whether anything is there, its type and mode, and a link's text. */
  KIND("kind "),
  /** A file's size too. */
  SIZE("size "),
  /** A file's bytes, or a folder's listing. */
  READ("read "),
  /** All that is beneath a folder. */
  TREE("tree ");

  private final String prefix;

  ReadDepth(String prefix) {
    this.prefix = prefix;
  }

  /** Null if it is another sort of question. */
  static @Nullable ReadDepth of(String question) {
    for (ReadDepth depth : values()) {
      if (question.startsWith(depth.prefix)) {
        return depth;
      }
    }
    return null;
  }

  public String about(String path) {
    return prefix.concat(path);
  }

  /** What a question of any sort is about. */
  public static String subjectOf(String question) {
    return question.substring(question.indexOf(' ') + 1);
  }

  public boolean covers(ReadDepth other) {
    return compareTo(other) >= 0;
  }

  public ReadDepth max(ReadDepth other) {
    return covers(other) ? this : other;
  }
}
