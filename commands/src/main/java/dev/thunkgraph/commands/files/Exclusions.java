package dev.thunkgraph.commands.files;

import com.google.common.base.Splitter;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The paths that some {@code !glob} inputs take out, with all that lies beneath them. Unlike in a
 * {@link Glob}, a wildcard matches a leading dot, so that nothing hidden is left in by mistake.
 */
public final class Exclusions {
  public static final Exclusions NONE = new Exclusions(List.of());

  private record Part(String text, @Nullable GlobSegment matcher) {
    boolean matches(String name) {
      return text.equals(name) || (matcher != null && matcher.matches(name));
    }
  }

  private final List<List<Part>> patterns = new ArrayList<>();

  /**
   * Takes normalized patterns, without their {@code !}.
   *
   * @throws java.util.regex.PatternSyntaxException if a bracket is not closed
   */
  public Exclusions(List<String> globs) {
    for (String glob : globs) {
      List<Part> parts = new ArrayList<>();
      for (String part : Splitter.on('/').omitEmptyStrings().split(Glob.spelledOut(glob))) {
        parts.add(new Part(part, Glob.isPattern(part) ? new GlobSegment(part) : null));
      }
      patterns.add(parts);
    }
  }

  public boolean isEmpty() {
    return patterns.isEmpty();
  }

  public boolean covers(String path) {
    for (List<Part> parts : patterns) {
      if (covers(parts, path)) {
        return true;
      }
    }
    return false;
  }

  /** It tracks how many parts the names so far can have used up, and so never backtracks. */
  private static boolean covers(List<Part> parts, String path) {
    BitSet reached = new BitSet();
    reached.set(0);
    for (String name : Splitter.on('/').omitEmptyStrings().split(path)) {
      BitSet next = new BitSet();
      for (int at = reached.nextSetBit(0); at >= 0; at = reached.nextSetBit(at + 1)) {
        if (at == parts.size()) {
          return true;
        }
        if (parts.get(at).text.equals("**")) {
          next.set(at);
          reached.set(at + 1);
        } else if (parts.get(at).matches(name)) {
          next.set(at + 1);
        }
      }
      reached = next;
    }
    return reached.get(parts.size());
  }
}
