package dev.thunkgraph.commands.observe;

import org.jspecify.annotations.Nullable;

/** How much a question asks about a path. Each answer holds those before it. */
enum Depth {
  /** Whether anything is there, its type and mode, and a link's text. */
  KIND("kind "),
  /** A file's size too. */
  SIZE("size "),
  /** A file's bytes, or a folder's listing. */
  READ("read "),
  /** All that is beneath a folder. */
  TREE("tree ");

  private final String prefix;

  Depth(String prefix) {
    this.prefix = prefix;
  }

  /** Null if it is another sort of question. */
  static @Nullable Depth of(String question) {
    for (Depth depth : values()) {
      if (question.startsWith(depth.prefix)) {
        return depth;
      }
    }
    return null;
  }

  String about(String path) {
    return prefix.concat(path);
  }

  /** What a question of any sort is about. */
  static String subjectOf(String question) {
    return question.substring(question.indexOf(' ') + 1);
  }

  boolean covers(Depth other) {
    return compareTo(other) >= 0;
  }

  Depth max(Depth other) {
    return covers(other) ? this : other;
  }
}
