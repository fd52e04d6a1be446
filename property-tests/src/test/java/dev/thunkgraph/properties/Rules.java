package dev.thunkgraph.properties;

import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.Attempt;
import dev.thunkgraph.graph.Constant;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Thunk;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/** What each operator does once some of its arguments have finished. */
final class Rules {
  sealed interface Move {}

  record Wait() implements Move {}

  record Fail() implements Move {}

  record Run(Call call) implements Move {}

  record GoOn(Thunk<?> thunk, boolean isFleeting) implements Move {}

  private Rules() {}

  /** Whether a thunk takes the values of all its arguments at once. */
  static boolean isStrict(Application<?> thunk) {
    Operator.Kind kind = thunk.operator().kind();
    return kind == Operator.Kind.FUNCTION || kind == Operator.Kind.EXPANDING;
  }

  /** Whether its operator could run on it as it is. */
  static boolean isCall(Application<?> thunk) {
    return isStrict(thunk) && demanded(thunk).stream().allMatch(Constant.class::isInstance);
  }

  /** The arguments that a thunk demands. */
  static List<Thunk<?>> demanded(Application<?> thunk) {
    int count = thunk.operator().name().equals("ifElse") ? 1 : thunk.arity();
    return IntStream.range(0, count).<Thunk<?>>mapToObj(thunk::argument).toList();
  }

  /** The move of a thunk that has seen these outcomes of what it demands. */
  static Move move(Workload workload, Application<?> thunk, List<Outcome> seen) {
    List<Object> values = new ArrayList<>();
    for (Outcome outcome : seen) {
      if (outcome instanceof Outcome.Gave gave) {
        values.add(gave.value());
      }
    }
    int pending = Collections.frequency(seen, Outcome.Unfinished.PENDING);
    boolean hasFailure = values.size() + pending < seen.size();
    Move undecided = pending > 0 ? new Wait() : new Fail();
    String name = thunk.operator().name();
    return switch (name) {
      case "any" -> values.isEmpty() ? undecided : give(values.get(0));
      case "quorum" -> quorum((int) values.get(0), values.subList(1, values.size()), pending);
      case "and", "or" -> {
        boolean decisive = name.equals("or");
        yield values.contains(decisive)
            ? give(decisive)
            : values.size() == seen.size() ? give(!decisive) : undecided;
      }
      case "ifElse" ->
          values.isEmpty()
              ? undecided
              : new GoOn(thunk.argument((boolean) values.get(0) ? 1 : 2), false);
      case "attempt" ->
          hasFailure
              ? new GoOn(Thunk.value(new Attempt.Failed<>("", "")), true)
              : pending > 0 ? new Wait() : give(new Attempt.Succeeded<>(values.get(0)));
      case "firstNonZero" -> {
        values.removeIf(value -> value.equals(0));
        yield !values.isEmpty()
            ? new GoOn(workload.prize((int) values.get(0)), false)
            : pending > 0 ? new Wait() : new GoOn(workload.lastResort(), hasFailure);
      }
      default ->
          hasFailure ? new Fail() : pending > 0 ? new Wait() : new Run(new Call(name, values));
    };
  }

  private static Move quorum(int k, List<Object> values, int pending) {
    if (values.size() >= k) {
      return give(values.subList(0, k));
    }
    return values.size() + pending < k ? new Fail() : new Wait();
  }

  private static Move give(Object value) {
    return new GoOn(Thunk.value(value), false);
  }
}
