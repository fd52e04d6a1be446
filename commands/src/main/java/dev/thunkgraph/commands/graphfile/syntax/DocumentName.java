package dev.thunkgraph.commands.graphfile.syntax;

import dev.thunkgraph.commands.graphfile.GraphFileException;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;

/**
 * The name of a graph file, which creates the errors that point into that file.
 *
 * @param generated whether a command wrote it
 * @param included the files that it includes. Their lines are numbered on after its own, so that
 *     one number tells both a file and a line
 */
public record DocumentName(String name, boolean generated, List<Included> included) {
  /** A file whose line 1 has the number {@code offset + 1}. */
  public record Included(String name, int offset) {}

  /** Variables that double one another could otherwise fill the heap from a few lines. */
  private static final int MAX_SIZE = 1 << 22;

  public DocumentName(String name, boolean generated) {
    this(name, generated, List.of());
  }

  boolean isJson() {
    return name.toLowerCase(Locale.ROOT).endsWith(".json");
  }

  public GraphFileException error(int line, String message) {
    return new GraphFileException(place(line) + ": " + message, generated);
  }

  /** A mistake that is on the command line, and so on no line of the file. */
  public GraphFileException error(String message) {
    return new GraphFileException(name + ": " + message, generated);
  }

  /** The file and the line that a number stands for, as {@code thunks.yaml:3}. */
  public String place(int line) {
    Included file = new Included(name, 0);
    for (Included next : included) {
      file = next.offset < line ? next : file;
    }
    return file.name + ":" + (line - file.offset);
  }

  /** A clause that suggests the closest of {@code known}, if one is close; otherwise nothing. */
  public static String suggest(String word, Collection<String> known) {
    String best = null;
    int least = Math.min(3, 1 + word.length() / 2);
    for (String candidate : known) {
      if (Math.abs(candidate.length() - word.length()) < least) {
        int distance = distance(word.toLowerCase(Locale.ROOT), candidate.toLowerCase(Locale.ROOT));
        if (distance < least) {
          least = distance;
          best = candidate;
        }
      }
    }
    return best == null ? "" : " (did you mean '" + best + "'?)";
  }

  private static int distance(String a, String b) {
    int[] row = new int[b.length() + 1];
    Arrays.setAll(row, j -> j);
    for (int i = 1; i <= a.length(); i++) {
      int diagonal = row[0];
      row[0] = i;
      for (int j = 1; j <= b.length(); j++) {
        int replaced = diagonal + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
        diagonal = row[j];
        row[j] = Math.min(replaced, 1 + Math.min(row[j], row[j - 1]));
      }
    }
    return row[b.length()];
  }

  /** Refuses a list or a text that has grown to so many words or characters. */
  public void checkSize(long count, int line) {
    if (count > MAX_SIZE) {
      throw error(line, "this comes to more than " + MAX_SIZE + " words or characters");
    }
  }
}
