package dev.thunkgraph.hashing.effects;

import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;

/**
 * The {@link Effect}s that were found in some code, each with its details, such as the names of the
 * properties that are read.
 */
public final class EffectSet {
  private final Map<Effect, SortedSet<String>> names = new EnumMap<>(Effect.class);

  /** For {@link Effect#WORLD} only the first detail is kept, which is the nearest call. */
  public void add(Effect effect, String name) {
    if (!has(effect)) {
      names.put(effect, new TreeSet<>());
    } else if (effect == Effect.WORLD) {
      return;
    }
    of(effect).add(name);
  }

  public void addAll(EffectSet other) {
    for (Map.Entry<Effect, SortedSet<String>> entry : other.names.entrySet()) {
      for (String name : entry.getValue()) {
        add(entry.getKey(), name);
      }
    }
  }

  public boolean has(Effect effect) {
    return names.containsKey(effect);
  }

  public SortedSet<String> of(Effect effect) {
    return names.getOrDefault(effect, Collections.emptySortedSet());
  }

  /** As pairs of an effect and a name. */
  public List<String> toList() {
    List<String> pairs = new ArrayList<>();
    for (Map.Entry<Effect, SortedSet<String>> entry : names.entrySet()) {
      for (String name : entry.getValue()) {
        pairs.add(entry.getKey().name());
        pairs.add(name);
      }
    }
    return pairs;
  }

  public static EffectSet fromList(List<String> pairs) {
    EffectSet findings = new EffectSet();
    for (int i = 0; i < pairs.size(); i += 2) {
      findings.add(Effect.valueOf(pairs.get(i)), pairs.get(i + 1));
    }
    return findings;
  }
}
