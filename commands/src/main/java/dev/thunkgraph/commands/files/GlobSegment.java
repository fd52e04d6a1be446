package dev.thunkgraph.commands.files;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.regex.PatternSyntaxException;

/**
 * Matches a file name against one slash-free segment of a glob. It tracks the set of positions that
 * the pattern can reach in the name, so it never backtracks.
 */
final class GlobSegment {
  private final String pattern;

  /** Refuses a bracket or brace that is not closed. */
  GlobSegment(String pattern) {
    this.pattern = pattern;
    matches("");
  }

  boolean matches(String text) {
    int[] name = text.codePoints().toArray();
    BitSet reached = new BitSet();
    reached.set(0);
    // Within braces: the places before them, and those that the finished choices have reached.
    BitSet before = null;
    BitSet chosen = new BitSet();
    for (int at = 0; at < pattern.length(); ) {
      int c = pattern.codePointAt(at);
      int next = at + Character.charCount(c);
      if (c == '{') {
        check(before == null, "Cannot nest groups", at);
        before = (BitSet) reached.clone();
        chosen = new BitSet();
      } else if (before != null && (c == ',' || c == '}')) {
        chosen.or(reached);
        reached = c == ',' ? (BitSet) before.clone() : chosen;
        before = c == ',' ? before : null;
      } else if (c == '*') {
        reached.set(reached.isEmpty() ? name.length + 1 : reached.nextSetBit(0), name.length + 1);
      } else if (c == '[') {
        int end = pattern.indexOf(']', next);
        check(end > next, "Missing ']", at);
        reached = advance(reached, name, classOf(pattern.substring(next, end), at));
        next = end + 1;
      } else if (c == '\\') {
        check(next < pattern.length(), "No character to escape", at);
        int escaped = pattern.codePointAt(next);
        reached = advance(reached, name, other -> other == escaped);
        next += Character.charCount(escaped);
      } else {
        reached = advance(reached, name, other -> c == '?' || other == c);
      }
      at = next;
    }
    check(before == null, "Missing '}", pattern.length() - 1);
    return reached.get(name.length);
  }

  private static BitSet advance(BitSet reached, int[] name, IntPredicate takes) {
    BitSet next = new BitSet();
    for (int at = reached.nextSetBit(0);
        at >= 0 && at < name.length;
        at = reached.nextSetBit(at + 1)) {
      next.set(at + 1, takes.test(name[at]));
    }
    return next;
  }

  private IntPredicate classOf(String inside, int at) {
    boolean isNegated = inside.startsWith("!");
    int[] members = inside.codePoints().skip(isNegated ? 1 : 0).toArray();
    List<int[]> ranges = new ArrayList<>();
    for (int i = 0; i < members.length; i++) {
      boolean isRange = i + 2 < members.length && members[i + 1] == '-';
      int[] range = {members[i], members[isRange ? i + 2 : i]};
      check(range[0] <= range[1], "Invalid range", at);
      ranges.add(range);
      i += isRange ? 2 : 0;
    }
    return c -> isNegated != ranges.stream().anyMatch(range -> range[0] <= c && c <= range[1]);
  }

  private void check(boolean isWellFormed, String problem, int at) {
    if (!isWellFormed) {
      throw new PatternSyntaxException(problem, pattern, at);
    }
  }
}
