package dev.thunkgraph.properties;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import dev.thunkgraph.graph.ComputationId;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.State;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.hashing.Hash;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * 9. After a close, crash or collection at any point, what is stored is right: none of it is made
 * from a failure, and all of it agrees with the stored winners of races.
 */
final class SoundMemo implements Invariant {
  private final Map<Hash, Thunk<?>> thunks = new HashMap<>();

  @Override
  public void onFinished(Replay replay, Replay.Root root) {
    if (replay.trace.recalls > 0) {
      assertThat(Outcome.of(replay.graph, root.id()))
          .as("the outcome of %s", root)
          .isIn(replay.model(root.addedAt()).permitted(root.thunk()));
    }
  }

  @Override
  public void beforeRewind(Replay replay, ComputationId id) {
    noteThunks(replay);
  }

  @Override
  public void beforeClose(Replay replay) {
    noteThunks(replay);
    Collection<LosingMemo.Result> stored = replay.memo.results().values();
    Model open = new Model(replay.workload, Set.of(), Map.of());
    Model decided =
        new Model(
            replay.workload,
            Set.of(),
            stored.stream()
                .filter(LosingMemo.Result::isWinner)
                .collect(Collectors.toMap(LosingMemo.Result::key, LosingMemo.Result::value)));
    for (LosingMemo.Result result : stored) {
      Thunk<?> thunk = thunks.get(result.key());
      assertThat(thunk).as("the thunk of %s", result).isNotNull();
      Outcome outcome = new Outcome.Gave(result.value().get(), false);
      assertThat(outcome).as("what is stored for %s", thunk).isIn(open.outcomes(thunk));
      assertThat(outcome)
          .as("what is stored for %s, given the winners", thunk)
          .isIn(decided.outcomes(thunk));
    }
    if (replay.history.hasMemo() && !replay.mayHaveFailed()) {
      for (Trace.Borne borne : Iterables.concat(replay.trace.thunks, replay.trace.resolved)) {
        boolean isAlwaysStored =
            Rules.isCall(borne.thunk())
                || borne.thunk().operator().kind() == Operator.Kind.SHORT_CIRCUITING;
        if (isAlwaysStored && replay.graph.state(borne.id()) == State.DONE) {
          assertThat(replay.memo.results().get(borne.key()))
              .as("what is stored for %s", borne.thunk())
              .isNotNull();
        }
      }
    }
  }

  private void noteThunks(Replay replay) {
    Iterables.concat(replay.trace.thunks, replay.trace.resolved)
        .forEach(borne -> thunks.put(borne.key(), borne.thunk()));
  }
}
