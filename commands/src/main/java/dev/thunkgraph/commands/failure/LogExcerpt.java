package dev.thunkgraph.commands.failure;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Takes the first and last lines of a log, for an error message. The first lines matter because a
 * compiler's first error is usually the cause of the rest.
 */
public final class LogExcerpt {
  private static final int FIRST_LINES = 15;
  private static final int LAST_LINES = 20;
  private static final int BYTES_AT_EACH_END = 8192;

  private LogExcerpt() {}

  /** The first and the last lines; none if there is no such file. */
  public static List<String> of(Path log) throws IOException {
    if (!Files.exists(log)) {
      return List.of();
    }
    try (RandomAccessFile file = new RandomAccessFile(log.toFile(), "r")) {
      long length = file.length();
      boolean isShort = length <= 2 * BYTES_AT_EACH_END;
      List<String> first = lines(file, 0, isShort ? (int) length : BYTES_AT_EACH_END);
      if (isShort && first.size() <= FIRST_LINES + LAST_LINES) {
        return first;
      }
      List<String> last =
          isShort ? first : lines(file, length - BYTES_AT_EACH_END, BYTES_AT_EACH_END);
      List<String> excerpt = new ArrayList<>(first.subList(0, Math.min(first.size(), FIRST_LINES)));
      excerpt.add("...");
      excerpt.addAll(last.subList(Math.max(0, last.size() - LAST_LINES), last.size()));
      return excerpt;
    }
  }

  private static List<String> lines(RandomAccessFile file, long from, int length)
      throws IOException {
    byte[] bytes = new byte[length];
    file.seek(from);
    file.readFully(bytes);
    return new String(bytes, UTF_8).lines().toList();
  }
}
