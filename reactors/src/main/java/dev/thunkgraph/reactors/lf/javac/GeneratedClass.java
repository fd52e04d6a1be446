package dev.thunkgraph.reactors.lf.javac;

import static java.util.stream.Collectors.joining;

import dev.thunkgraph.reactors.lf.syntax.SourcePosition;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The Java source of one generated class, with a source map back to the {@code .lf} files that its
 * pieces were copied from.
 */
public final class GeneratedClass {
  /** A range of the source that was copied from {@code place} in a {@code .lf} file. */
  record Copy(int start, int length, SourcePosition place) {
    Copy shifted(int by) {
      return new Copy(start + by, length, place);
    }
  }

  /** Matches the generated names and qualifiers that are removed from the compiler's messages. */
  private static final Pattern GENERATED_NAMES =
      Pattern.compile(
          "\\b(lf\\.)?[\\p{L}\\p{N}_]+_[0-9a-f]{16}(<[^>]*>)?\\.|\\bjava\\.(lang|util|time)\\.(?=[A-Z])|\\bdev\\.thunkgraph\\.reactors\\.(lf\\.body\\.)?"
              + "|\\blf\\.(?=(Input|Output|Action|Trigger)\\$)"
              + "|(?<=\\b(Input|Output|Action|Trigger|Child|Class|Bank))\\$[\\p{L}\\p{N}_]*");

  public final String name;
  final String source;
  final SourcePosition origin;
  private final List<Copy> copies;
  private final Map<String, String> hints;

  GeneratedClass(
      String name,
      String source,
      SourcePosition home,
      List<Copy> copies,
      Map<String, String> hints) {
    this.name = name;
    this.source = source;
    this.origin = home;
    this.copies = copies;
    this.hints = hints;
  }

  /**
   * The {@code .lf} position of an error. One in generated text is put at the end of the last
   * copied range.
   */
  SourcePosition placeOf(Javac.Problem problem) {
    Copy before = null;
    for (Copy copy : copies) {
      before = copy.start <= problem.offset() ? copy : before;
    }
    if (before == null) {
      return origin;
    }
    int end = Math.min(problem.offset(), before.start + before.length);
    return before.place.after(source, before.start, end);
  }

  /** An error's message on one line, without generated names. */
  String describe(Javac.Problem problem) {
    if (problem.code().startsWith("compiler.err.cant.resolve") && problem.offset() >= 0) {
      Matcher word = Pattern.compile("\\.?\\p{javaJavaIdentifierPart}+").matcher(source);
      String hint =
          word.region(problem.offset(), source.length()).lookingAt()
              ? hints.get(word.group())
              : null;
      if (hint != null && (!word.group().startsWith(".") || problem.message().contains("$"))) {
        return hint;
      }
    }
    // The candidates that follow such a line can fill a screen.
    long kept = problem.code().startsWith("compiler.err.cant.apply.symbols") ? 1 : Long.MAX_VALUE;
    String message =
        problem
            .message()
            .lines()
            .limit(kept)
            .map(line -> line.strip().replaceAll(" +", " ").replaceFirst("^symbol: |;$", ""))
            .filter(line -> !line.startsWith("location:"))
            .collect(joining(problem.code().startsWith("compiler.err.cant.resolve") ? ": " : "; "));
    return GENERATED_NAMES.matcher(message).replaceAll("");
  }

  /**
   * For each line of the source, from 1, its line in the {@code .lf} file of its origin; 0 if it
   * has none.
   */
  int[] lines() {
    int[] lines = new int[(int) source.chars().filter(c -> c == '\n').count() + 2];
    Arrays.fill(lines, origin.line());
    int line = 1;
    int offset = 0;
    for (Copy copy : copies) {
      for (; offset < copy.start; offset++) {
        line += source.charAt(offset) == '\n' ? 1 : 0;
      }
      boolean isAtHome = copy.place.file().equals(origin.file());
      int original = copy.place.line();
      lines[line] = isAtHome ? original : 0;
      for (; offset < copy.start + copy.length; offset++) {
        if (source.charAt(offset) == '\n') {
          lines[++line] = isAtHome ? ++original : 0;
        }
      }
    }
    return lines;
  }
}
