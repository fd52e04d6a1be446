package dev.thunkgraph.reactors.lf.javac;

import static java.util.stream.Collectors.joining;

import dev.thunkgraph.reactors.ProgramException;
import dev.thunkgraph.reactors.lf.syntax.SourcePosition;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Collects the Java compiler's errors at their positions in {@code .lf} files, sorted and without
 * repeats, and throws them as one exception.
 */
public final class CompileErrors {
  private static final int MOST_SHOWN = 20;

  private final Map<SourcePosition, String> messages =
      new TreeMap<>(
          Comparator.comparing(SourcePosition::file)
              .thenComparingInt(SourcePosition::line)
              .thenComparingInt(SourcePosition::column));

  public CompileErrors add(GeneratedClass unit, List<Javac.Problem> problems, String suffix) {
    problems.forEach(
        it -> messages.computeIfAbsent(unit.placeOf(it), place -> unit.describe(it) + suffix));
    return this;
  }

  /** Throws them all, if there are any. */
  public void check() {
    if (!messages.isEmpty()) {
      int more = messages.size() - MOST_SHOWN;
      throw new ProgramException(
          messages.entrySet().stream()
                  .limit(MOST_SHOWN)
                  .map(it -> it.getKey() + ": " + it.getValue())
                  .collect(joining("\n"))
              + (more > 0 ? "\nand " + more + " more" : ""));
    }
  }
}
