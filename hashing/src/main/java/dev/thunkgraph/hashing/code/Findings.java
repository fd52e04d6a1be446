package dev.thunkgraph.hashing.code;

import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;

/** The {@link Effect}s of some code, each with the names of what it concerns. */
final class Findings {
  private final Map<Effect, SortedSet<String>> names = new EnumMap<>(Effect.class);

  /** Of the {@link Effect#WORLD} only the first sign is kept, which is the nearest. */
  void add(Effect effect, String name) {
    if (!has(effect)) {
      names.put(effect, new TreeSet<>());
    } else if (effect == Effect.WORLD) {
      return;
    }
    of(effect).add(name);
  }

  void addAll(Findings other) {
    for (Map.Entry<Effect, SortedSet<String>> entry : other.names.entrySet()) {
      for (String name : entry.getValue()) {
        add(entry.getKey(), name);
      }
    }
  }

  boolean has(Effect effect) {
    return names.containsKey(effect);
  }

  SortedSet<String> of(Effect effect) {
    return names.getOrDefault(effect, Collections.emptySortedSet());
  }

  /** As pairs of an effect and a name. */
  List<String> toList() {
    List<String> pairs = new ArrayList<>();
    for (Map.Entry<Effect, SortedSet<String>> entry : names.entrySet()) {
      for (String name : entry.getValue()) {
        pairs.add(entry.getKey().name());
        pairs.add(name);
      }
    }
    return pairs;
  }

  static Findings fromList(List<String> pairs) {
    Findings findings = new Findings();
    for (int i = 0; i < pairs.size(); i += 2) {
      findings.add(Effect.valueOf(pairs.get(i)), pairs.get(i + 1));
    }
    return findings;
  }
}
