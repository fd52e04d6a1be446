package dev.thunkgraph.properties;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.Constant;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.graph.keys.KeyHasher;
import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Every outcome that a thunk is permitted, found the slow way: visit all that it can reach, keyed
 * by hash, and try each combination of what its arguments may have given so far. A ring feeds its
 * own outcomes back, so visits repeat until nothing is new.
 *
 * <p>With no race, mishap, caught cycle or change of the world, a thunk has one value or none.
 */
final class Model {
  private static final class Entry {
    final Thunk<?> thunk;
    final Set<Outcome> outcomes = new HashSet<>();

    /** Each set of arguments that it may be left waiting for. */
    final Set<Set<Entry>> waits = new HashSet<>();

    final Set<Entry> tailCalls = new HashSet<>();

    /** The arguments that may wait for it in turn, while nothing can finish. */
    final Set<Entry> deadlocked = new HashSet<>();

    Entry(Thunk<?> thunk) {
      this.thunk = thunk;
    }
  }

  private final Workload workload;
  private final Set<Call> mishaps;
  private final Map<Hash, Value> winners;
  private final World.Sights sights;
  private final KeyHasher keys = new KeyHasher(Digest.SHA256);
  private final Map<Hash, Entry> entries = new HashMap<>();
  private final Set<Entry> visited = new HashSet<>();
  private boolean hasGrown;

  /**
   * @param mishaps calls that may fail although they have a result
   * @param winners races that are decided already, by key
   * @param sights what each look at the world may see, whatever the others have seen
   */
  Model(Workload workload, Set<Call> mishaps, Map<Hash, Value> winners, World.Sights sights) {
    this.sights = sights;
    this.workload = workload;
    this.mishaps = mishaps;
    this.winners = winners;
  }

  Set<Outcome> outcomes(Thunk<?> thunk) {
    Hash key = keys.hash(thunk);
    if (!entries.containsKey(key)) {
      do {
        hasGrown = false;
        visited.clear();
        visit(thunk);
        if (!hasGrown) {
          findCycles();
        }
      } while (hasGrown);
    }
    return entries.get(key).outcomes;
  }

  /** The outcomes as they look from outside a graph. */
  Set<Outcome> permitted(Thunk<?> thunk) {
    return outcomes(thunk).stream()
        .map(outcome -> outcome.withFleeting(false))
        .collect(Collectors.toSet());
  }

  /** Whether a thunk that it has been asked about may run into a cycle, caught or not. */
  boolean hasMetCycle() {
    return entries.values().stream().anyMatch(entry -> !entry.deadlocked.isEmpty());
  }

  private Entry visit(Thunk<?> thunk) {
    Hash key = keys.hash(thunk);
    Entry entry = entries.computeIfAbsent(key, absent -> new Entry(thunk));
    if (!visited.add(entry)) {
      return entry;
    }
    if (thunk instanceof Constant<?> constant) {
      grow(entry.outcomes, new Outcome.Gave(constant.value().get(), false));
    } else if (winners.containsKey(key)) {
      grow(entry.outcomes, new Outcome.Gave(winners.get(key).get(), false));
    } else {
      List<Entry> arguments =
          Rules.demanded((Application<?>) thunk).stream().map(this::visit).toList();
      List<List<Outcome>> choices =
          arguments.stream().map(argument -> seenBy(entry, argument)).toList();
      for (List<Outcome> seen : Lists.cartesianProduct(choices)) {
        play(entry, arguments, seen);
      }
    }
    return entry;
  }

  private static List<Outcome> seenBy(Entry entry, Entry argument) {
    List<Outcome> choices = new ArrayList<>(argument.outcomes);
    if (argument.thunk instanceof Application) {
      choices.add(Outcome.Unfinished.PENDING);
    }
    if (entry.deadlocked.contains(argument)) {
      choices.add(Outcome.Failed.CYCLE);
    }
    return choices;
  }

  private void play(Entry entry, List<Entry> arguments, List<Outcome> seen) {
    boolean sawFleeting = seen.stream().anyMatch(Model::isFleeting);
    Rules.Move move = Rules.move(workload, (Application<?>) entry.thunk, seen);
    if (move instanceof Rules.GoOn next) {
      goOn(entry, next.thunk(), sawFleeting || next.isFleeting());
    } else if (move instanceof Rules.Run run) {
      if (mishaps.contains(run.call().withoutCauses())) {
        grow(entry.outcomes, Outcome.Failed.THREW);
      }
      try {
        run(entry, run.call(), sawFleeting);
      } catch (ArithmeticException byZero) {
        grow(entry.outcomes, Outcome.Failed.THREW);
      }
    } else if (move instanceof Rules.Fail) {
      seen.stream()
          .filter(Outcome.Failed.class::isInstance)
          .forEach(failed -> grow(entry.outcomes, failed));
    } else {
      grow(
          entry.waits,
          IntStream.range(0, seen.size())
              .filter(i -> seen.get(i) == Outcome.Unfinished.PENDING)
              .mapToObj(arguments::get)
              .collect(Collectors.toSet()));
    }
  }

  private void run(Entry entry, Call call, boolean sawFleeting) {
    World.Look look = Workload.lookOf(call).orElse(null);
    if (look == null) {
      goOn(entry, workload.evaluate(call), sawFleeting);
      return;
    }
    for (int seen : sights.of(look, Workload.cellOf(call))) {
      goOn(entry, workload.evaluate(call, seen), sawFleeting || look == World.Look.UNCACHED);
    }
  }

  private void goOn(Entry entry, Thunk<?> thunk, boolean isFleeting) {
    Entry next = visit(thunk);
    grow(entry.tailCalls, next);
    for (Outcome outcome : List.copyOf(next.outcomes)) {
      grow(entry.outcomes, isFleeting ? outcome.withFleeting(true) : outcome);
    }
  }

  private static boolean isFleeting(Outcome outcome) {
    return outcome instanceof Outcome.Gave gave && gave.isFleeting();
  }

  /** A cycle is an error only among thunks that may all be left waiting for each other. */
  private void findCycles() {
    Set<Entry> stuck = new HashSet<>(visited);
    boolean hasShrunk = true;
    while (hasShrunk) {
      hasShrunk = stuck.removeIf(entry -> awaitedAmong(stuck, entry).isEmpty());
    }
    for (Entry entry : stuck) {
      for (Entry awaited : awaitedAmong(stuck, entry)) {
        if (reaches(awaited, entry, at -> awaitedAmong(stuck, at), new HashSet<>())) {
          grow(entry.deadlocked, awaited);
        }
        if (entry.tailCalls.contains(awaited)
            && reaches(awaited, entry, at -> at.tailCalls, new HashSet<>())) {
          grow(entry.outcomes, Outcome.Failed.CYCLE);
        }
      }
    }
  }

  private static Set<Entry> awaitedAmong(Set<Entry> stuck, Entry entry) {
    Set<Entry> awaited = new HashSet<>(Sets.intersection(entry.tailCalls, stuck));
    entry.waits.stream().filter(stuck::containsAll).forEach(awaited::addAll);
    return awaited;
  }

  private static boolean reaches(
      Entry from, Entry to, Function<Entry, Set<Entry>> edges, Set<Entry> tried) {
    return from == to
        || (tried.add(from)
            && edges.apply(from).stream().anyMatch(next -> reaches(next, to, edges, tried)));
  }

  private <T> void grow(Set<T> set, T element) {
    hasGrown |= set.add(element);
  }
}
