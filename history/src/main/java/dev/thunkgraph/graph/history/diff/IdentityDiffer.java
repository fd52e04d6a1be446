package dev.thunkgraph.graph.history.diff;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.thunkgraph.graph.history.RecordedValue;
import dev.thunkgraph.graph.history.index.RunIndex;
import dev.thunkgraph.graph.history.index.ThunkStep;
import dev.thunkgraph.graph.history.record.EventType;
import dev.thunkgraph.graph.history.record.RecordedCode;
import dev.thunkgraph.hashing.Hash;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Lists the parts, such as methods and fields, in which the identity of an operator or a class
 * differs between two runs.
 */
final class IdentityDiffer {
  private static final String CALLEE = "operator ";

  private IdentityDiffer() {}

  /**
   * Follows references to other operators, so that a change is reported for the operator that was
   * edited.
   */
  static void ofOperator(ThunkStep before, ThunkStep after, ValueDiffer differences) {
    Deque<List<RecordedCode>> pending = new ArrayDeque<>();
    pending.add(List.of(before.operator(), after.operator()));
    Set<String> seen = new HashSet<>(Set.of(after.operator().name()));
    for (List<RecordedCode> pair = pending.poll(); pair != null; pair = pending.poll()) {
      SortedMap<String, Hash> was = parts(before.run(), pair.get(0));
      SortedMap<String, Hash> is = parts(after.run(), pair.get(1));
      for (String part : List.copyOf(is.subMap(CALLEE, CALLEE + Character.MAX_VALUE).keySet())) {
        String name = part.substring(CALLEE.length());
        RecordedCode earlier = find(before.run(), name, was.get(part));
        RecordedCode later = find(after.run(), name, is.get(part));
        if (earlier != null && later != null && !earlier.identity().equals(later.identity())) {
          was.remove(part);
          is.remove(part);
          if (seen.add(name)) {
            pending.add(List.of(earlier, later));
          }
        }
      }
      differences.compareCode(CALLEE + pair.get(1).name(), was, is);
    }
  }

  private static @Nullable RecordedCode find(RunIndex run, String name, @Nullable Hash identity) {
    for (RecordedCode operator : run.operators) {
      if (operator.name().equals(name) && operator.identity().equals(identity)) {
        return operator;
      }
    }
    return null;
  }

  /** The record and enum classes that both runs used, with different code. */
  static List<String> changedClasses(RunIndex before, RunIndex after) {
    List<String> names = new ArrayList<>();
    for (RecordedCode is : after.classes.values()) {
      RecordedCode was = before.classes.get(is.name());
      if (was != null
          && !was.identity().equals(is.identity())
          && !is.name().startsWith(EventType.LIVE_CLASS)) {
        names.add(is.name());
      }
    }
    return names;
  }

  static void ofClasses(
      RunIndex before, RunIndex after, Predicate<String> matters, ValueDiffer differences) {
    for (String name : changedClasses(before, after)) {
      if (matters.test(name)) {
        differences.compareCode(
            "class " + name,
            parts(before, requireNonNull(before.classes.get(name))),
            parts(after, requireNonNull(after.classes.get(name))));
      }
    }
  }

  /**
   * Whether a value may contain the class. An encoding starts with its class names; a large value
   * is not read.
   */
  static boolean mayHold(RecordedValue value, String className) {
    return !(value instanceof RecordedValue.Small small)
        || new String(small.value().toBytes(), UTF_8).contains(className);
  }

  private static SortedMap<String, Hash> parts(RunIndex run, RecordedCode code) {
    return run.record.at(code.position()).parts();
  }
}
