package dev.thunkgraph.benchmarks;

import com.google.common.base.CaseFormat;
import dev.thunkgraph.benchmarks.EngineBenchmark.Part;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/**
 * The parts, shapes and contenders that some words pick. Where no word is of a kind, all of that
 * kind are picked. A word is a constant's name in camel case, such as {@code largeWeb}.
 */
record Selection(List<String> words) {
  static String usage() {
    return "usage: benchmarks/run engine [WORD...], among"
        + ("\n  parts: " + String.join(" ", wordsOf(Part.class)))
        + ("\n  shapes: " + String.join(" ", wordsOf(Shape.class)))
        + ("\n  contenders: " + String.join(" ", wordsOf(Contender.class)));
  }

  static String wordOf(Enum<?> constant) {
    return CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.LOWER_CAMEL, constant.name());
  }

  boolean isValid() {
    return Stream.of(wordsOf(Part.class), wordsOf(Shape.class), wordsOf(Contender.class))
        .flatMap(List::stream)
        .toList()
        .containsAll(words);
  }

  /** Shapes or contenders with no part mean the parts that have both. */
  List<Part> parts() {
    return words.isEmpty() || namesAny(Part.class)
        ? among(List.of(Part.values()))
        : List.of(Part.COLD, Part.UNTUNED);
  }

  <E extends Enum<E>> List<E> among(List<E> candidates) {
    return candidates.stream()
        .filter(one -> words.contains(wordOf(one)) || !namesAny(one.getDeclaringClass()))
        .toList();
  }

  private boolean namesAny(Class<? extends Enum<?>> kind) {
    return !Collections.disjoint(words, wordsOf(kind));
  }

  private static List<String> wordsOf(Class<? extends Enum<?>> kind) {
    return Arrays.stream(kind.getEnumConstants()).map(Selection::wordOf).toList();
  }
}
