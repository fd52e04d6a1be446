package dev.thunkgraph.properties;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.ComputationId;
import dev.thunkgraph.graph.ComputationState;
import dev.thunkgraph.graph.Constant;
import dev.thunkgraph.graph.ExecutionGraph;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator1;
import dev.thunkgraph.graph.Operator2;
import dev.thunkgraph.graph.Operator3;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.graph.keys.KeyHasher;
import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Hash;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** 2. The hash of an id is what an eager, recursive rehash gives, whenever it is asked. */
final class EagerHashes implements Invariant {
  private final KeyHasher keys = new KeyHasher(Digest.SHA256);

  @Override
  public void onAsk(Replay replay, ComputationId id) {
    Map<ComputationId, Optional<Thunk<?>>> rebuilt = new HashMap<>();
    Optional<Hash> eager = rebuild(replay, id, rebuilt).map(keys::hash);
    Optional<Hash> lazy = replay.graph.hash(id);
    if (replay.hasLetGoOfValue(id)) {
      assertThat(lazy).as("the hash of %s, whose value is gone", id).isEmpty();
    } else if (rebuilt.keySet().stream().noneMatch(each -> needsAnotherRun(replay, each))) {
      assertThat(lazy).as("the hash of %s", id).isEqualTo(eager);
    }
  }

  /** Whether it may hold the outcome that a root had before it was rewound. */
  private static boolean needsAnotherRun(Replay replay, ComputationId id) {
    return replay.trace.needsOf(id).values().stream()
        .anyMatch(
            need ->
                need.isAmbiguous
                    || (need.outcome instanceof Outcome.Failed
                        && replay.trace.wasRewound(need.argument)));
  }

  @Override
  public void beforeClose(Replay replay) {
    replay.trace.ids.forEach(id -> onAsk(replay, id));
  }

  /** A new thunk that is the computation as it stands; empty if that would hold itself. */
  private static Optional<Thunk<?>> rebuild(
      Replay replay, ComputationId id, Map<ComputationId, Optional<Thunk<?>>> rebuilt) {
    if (rebuilt.putIfAbsent(id, Optional.empty()) == null) {
      rebuilt.put(id, rebuildOnce(replay, id, rebuilt));
    }
    return rebuilt.get(id);
  }

  private static Optional<Thunk<?>> rebuildOnce(
      Replay replay, ComputationId id, Map<ComputationId, Optional<Thunk<?>>> rebuilt) {
    ExecutionGraph graph = replay.graph;
    ComputationState state = graph.state(id);
    if (state == ComputationState.DONE) {
      return Optional.of(new Constant<>(replay.trace.valueOf(id).orElseThrow()));
    }
    if (state == ComputationState.LINKED) {
      return rebuild(replay, graph.arguments(id).get(0), rebuilt);
    }
    Application<?> thunk = graph.thunk(id).orElseThrow();
    Map<Integer, Trace.Need> needs = replay.trace.needsOf(id);
    if (state.isFinished() || needs.isEmpty() || !Rules.isStrict(thunk)) {
      return Optional.of(thunk);
    }
    List<Thunk<?>> arguments = new ArrayList<>();
    for (int i = 0; i < thunk.arity(); i++) {
      Trace.Need need = needs.get(i);
      Optional<Thunk<?>> now =
          need == null || need.outcome instanceof Outcome.Failed
              ? Optional.of(thunk.argument(i))
              : need.value != null
                  ? Optional.of(new Constant<>(need.value))
                  : rebuild(replay, need.argument, rebuilt);
      if (now.isEmpty()) {
        return now;
      }
      arguments.add(now.get());
    }
    return Optional.of(apply(thunk.operator(), arguments));
  }

  @SuppressWarnings("unchecked") // The arguments stand for those that the operator had.
  private static Thunk<?> apply(Operator operator, List<Thunk<?>> in) {
    if (operator instanceof Operator1) {
      return ((Operator1<Object, ?>) operator).apply(in.get(0));
    }
    if (operator instanceof Operator2) {
      return ((Operator2<Object, Object, ?>) operator).apply(in.get(0), in.get(1));
    }
    if (operator instanceof Operator3) {
      return ((Operator3<Object, Object, Object, ?>) operator)
          .apply(in.get(0), in.get(1), in.get(2));
    }
    return Thunk.<Object>all(in);
  }
}
