package dev.thunkgraph.graph.asking;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The reverse edges of one source path or question: the questions whose answers were made from it.
 * Most have one or two, which take no list.
 */
sealed class Dependants permits Question {
  private @Nullable Question first;
  private @Nullable Question second;
  private @Nullable List<Question> more;

  final void addDependant(Question question) {
    if (first == null || first == question) {
      first = question;
    } else if (second == null || second == question) {
      second = question;
    } else if (more == null) {
      more = new ArrayList<>(List.of(question));
    } else if (more.get(more.size() - 1) != question) {
      more.add(question);
      if (more.size() >= 16 && Integer.bitCount(more.size()) == 1) {
        more = withoutRepeats(more);
      }
    }
  }

  /** It leaves the list as it is unless that halves it, so that the work stays linear. */
  private static List<Question> withoutRepeats(List<Question> questions) {
    List<Question> rest = new ArrayList<>(new LinkedHashSet<>(questions));
    rest.removeIf(Question::isDropped);
    return 2 * rest.size() <= questions.size() && !rest.isEmpty() ? rest : questions;
  }

  /** Gives each to {@code taker}, and keeps none. */
  final void takeDependants(Consumer<Question> taker) {
    Question one = first;
    Question two = second;
    List<Question> others = more;
    first = null;
    second = null;
    more = null;
    if (one != null) {
      taker.accept(one);
    }
    if (two != null) {
      taker.accept(two);
    }
    if (others != null) {
      others.forEach(taker);
    }
  }

  /** Whether all of them have been dropped. */
  final boolean hasNoDependant() {
    return (first == null || first.isDropped())
        && (second == null || second.isDropped())
        && (more == null || more.stream().allMatch(Question::isDropped));
  }
}
