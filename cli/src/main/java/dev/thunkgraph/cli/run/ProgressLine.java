package dev.thunkgraph.cli.run;

import dev.thunkgraph.cli.shared.Text;
import dev.thunkgraph.graph.ComputationId;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * Counts the commands of a run, and formats the line that shows its progress. For one thread at a
 * time.
 */
final class ProgressLine {
  private final Map<ComputationId, String> running = new LinkedHashMap<>();
  private long firstStart;
  private long total;
  private long done;
  private long cached;

  ProgressLine(long now) {
    firstStart = now;
  }

  void added() {
    total++;
  }

  /** Whether this is a further try of a command that has failed. */
  boolean started(ComputationId id, String name, long now) {
    if (done == 0 && running.isEmpty()) {
      firstStart = now;
    }
    return running.put(id, name) != null;
  }

  void reused(ComputationId id) {
    running.remove(id);
    cached++;
  }

  void ended(ComputationId id) {
    running.remove(id);
    done++;
  }

  void dropped(ComputationId id) {
    running.remove(id);
    total--;
  }

  String fraction() {
    return "[" + (done + cached) + "/" + Math.max(total, done + cached) + "]";
  }

  /** The live line, shorter than {@code columns}. The time left assumes the pace so far. */
  String render(long now, int columns) {
    if (total == 0) {
      return "";
    }
    StringBuilder text = new StringBuilder(fraction());
    text.append(' ').append(done).append(" done, ").append(running.size()).append(" running, ");
    text.append(cached).append(" cached");
    long left = total - done - cached;
    if (done > 0 && left > 0) {
      text.append(", about ").append(brief((now - firstStart) / done * left)).append(" left");
    }
    if (!running.isEmpty()) {
      text.append(": ").append(Text.clean(String.join(", ", running.values())));
    }
    return cut(text, columns - 1);
  }

  /** A line that wraps cannot be erased, so any character that may be wide counts as two. */
  private static String cut(CharSequence text, int columns) {
    int end = 0;
    for (int width = 0; end < text.length(); ) {
      int c = Character.codePointAt(text, end);
      width += c < 0x1100 ? 1 : 2;
      if (width > columns) {
        break;
      }
      end += Character.charCount(c);
    }
    return text.subSequence(0, end).toString();
  }

  static String brief(long nanos) {
    long milliseconds = TimeUnit.NANOSECONDS.toMillis(nanos);
    long seconds = milliseconds / 1000;
    if (seconds == 0) {
      return milliseconds + " ms";
    }
    return seconds < 60
        ? seconds + "." + milliseconds % 1000 / 100 + " s"
        : seconds / 60 + " min " + seconds % 60 + " s";
  }
}
