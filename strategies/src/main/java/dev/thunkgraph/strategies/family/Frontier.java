package dev.thunkgraph.strategies.family;

import dev.thunkgraph.strategies.TaskFamilyException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The keys of a running family that are ready or partly fulfilled. One thread at a time has it. */
final class Frontier<K> implements Consumer<K> {
  /** How many starts are looked at ahead of need, when the order or the thread matters. */
  private static final int STARTS_AHEAD = 4096;

  private static final int KEYS_NAMED = 5;

  private final Formulas<K> family;
  private final Iterator<? extends K> starts;

  private final IndegreeCounts<K> countdowns = new IndegreeCounts<>();
  private final Set<K> seen = new HashSet<>();
  private final List<KeyQueue<K>> free = new ArrayList<>();
  private final List<KeyQueue<K>> bound = new ArrayList<>();
  private final KeyQueue<K> unmapped;
  private int ready;

  Frontier(Formulas<K> family, Iterable<? extends K> starts, int lanes) {
    this.family = family;
    this.starts = starts.iterator();
    this.unmapped = new KeyQueue<>(family.priority());
    for (int lane = 0; family.mapping() != null && lane < lanes; lane++) {
      free.add(new KeyQueue<>(family.priority()));
      bound.add(new KeyQueue<>(family.priority()));
    }
  }

  boolean hasReady() {
    return ready > 0 || starts.hasNext();
  }

  /** Fulfils a key once. */
  @Override
  public void accept(K key) {
    int indegree = family.indegree().applyAsInt(key);
    if (indegree < 1 || (family.checking() && seen.contains(key))) {
      throw tooLow(key, indegree);
    }
    if (indegree == 1 || countdowns.countDown(key, indegree)) {
      add(key);
    }
  }

  private void add(K key) {
    if (family.checking() && !seen.add(key)) {
      throw tooLow(key, 0);
    }
    ready++;
    if (family.mapping() == null) {
      unmapped.add(key);
    } else {
      boolean isBound = family.binding() != null && family.binding().test(key);
      int lane = Math.floorMod(family.mapping().applyAsInt(key), free.size());
      (isBound ? bound : free).get(lane).add(key);
    }
  }

  private TaskFamilyException tooLow(K key, int indegree) {
    return new TaskFamilyException(
        key,
        family.describe(key)
            + " was fulfilled more often than its indegree of "
            + indegree
            + ": that is too low, or the key is listed twice",
        null);
  }

  /** A ready key that this lane may run. */
  @Nullable K poll(int lane) {
    int wanted = family.mapping() == null && family.priority() == null ? 1 : STARTS_AHEAD;
    while (ready < wanted && starts.hasNext()) {
      K start = starts.next();
      if (family.indegree().applyAsInt(start) == 0) {
        add(start);
      } else {
        accept(start);
      }
    }
    K key = family.mapping() == null ? unmapped.poll() : pollMapped(lane);
    ready -= key == null ? 0 : 1;
    return key;
  }

  private @Nullable K pollMapped(int lane) {
    K key = bound.get(lane).goesBefore(free.get(lane)) ? bound.get(lane).poll() : null;
    for (int i = 0; key == null && i < free.size(); i++) {
      key = free.get((lane + i) % free.size()).poll();
    }
    return key;
  }

  /** Called when nothing is ready or running. */
  void checkNoneWaits() {
    Map<K, Integer> waiting = countdowns.toMap();
    if (waiting.isEmpty()) {
      return;
    }
    List<String> named = new ArrayList<>();
    for (Map.Entry<K, Integer> entry : waiting.entrySet()) {
      if (named.size() == KEYS_NAMED) {
        named.add("and " + (waiting.size() - KEYS_NAMED) + " more");
        break;
      }
      int indegree = family.indegree().applyAsInt(entry.getKey());
      int fulfilled = indegree - entry.getValue();
      named.add(family.describe(entry.getKey()) + " has " + fulfilled + " of " + indegree);
    }
    throw new TaskFamilyException(
        waiting.keySet().iterator().next(),
        "no task is left, but keys are waiting to be fulfilled: "
            + String.join(", ", named)
            + "; an indegree is too high, or a successor is missing",
        null);
  }
}
