package dev.thunkgraph.properties;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.ComputationId;
import dev.thunkgraph.graph.ComputationState;
import dev.thunkgraph.graph.ExecutionGraph;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Value;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * 9. After a close, crash or collection at any point, what is stored is right whenever its basis
 * holds. None of it is made from a failure or an uncached run that its key leaves out, and all of
 * it agrees with the stored winners of races.
 */
final class SoundMemo implements Invariant {
  private static final int FUTURES = 3;

  private final Map<Hash, Thunk<?>> thunks = new HashMap<>();

  @Override
  public void onFinished(Replay replay, Replay.Root root) {
    if (!replay.trace.recalls.isEmpty()) {
      assertThat(Outcome.of(replay.graph, root.id()))
          .as("the outcome of %s", root)
          .isIn(replay.model(root).permitted(root.thunk()));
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
    checkStored(stored, replay.model(Set.of(), 0), "");
    if (replay.history.program().looks()) {
      replay.world.suppose(() -> checkInFutures(replay, stored));
    } else {
      Map<Hash, Value> winners =
          stored.stream()
              .filter(LosingMemo.Result::isWinner)
              .collect(Collectors.toMap(LosingMemo.Result::key, LosingMemo.Result::value));
      Model decided = new Model(replay.workload, Set.of(), winners, replay.world.sightsSince(0));
      checkStored(stored, decided, ", given the winners");
    }
    if (replay.history.hasMemo() && !replay.mayHaveFailed()) {
      for (Trace.Borne borne : Iterables.concat(replay.trace.thunks, replay.trace.resolved)) {
        if (isAlwaysStored(replay, borne.thunk())
            && replay.graph.state(borne.id()) == ComputationState.DONE) {
          assertThat(replay.memo.results().get(borne.key()))
              .as("what is stored for %s", borne.thunk())
              .isNotNull();
        }
      }
    }
  }

  /** Whether an expansion or a race is stored depends on what is beneath it. */
  private static boolean isAlwaysStored(Replay replay, Application<?> thunk) {
    Operator.Kind kind = thunk.operator().kind();
    return replay.history.program().looks()
        ? Rules.isCall(thunk)
            && kind == Operator.Kind.FUNCTION
            && !thunk.name().endsWith("UNCACHED")
        : Rules.isCall(thunk) || kind == Operator.Kind.SHORT_CIRCUITING;
  }

  /** A basis is opaque, so a new graph is asked which results it takes as the world moves on. */
  private void checkInFutures(Replay replay, Collection<LosingMemo.Result> stored) {
    World world = replay.world;
    Random random = new Random(replay.history.seed());
    for (int i = 0; i < FUTURES && !stored.isEmpty(); i++) {
      checkStored(
          stored.stream().filter(result -> isTaken(result, world)).toList(),
          replay.model(Set.of(), world.now()),
          ", which is taken in " + world.sightsSince(world.now()));
      world.change(random.nextInt(60));
      world.tick(random.nextInt(60));
    }
  }

  private boolean isTaken(LosingMemo.Result result, World world) {
    if (!result.basis().needsCheck()) {
      return true;
    }
    ExecutionGraph graph =
        new ExecutionGraph(
            Digest.SHA256, (operator, failed) -> true, LosingMemo.of(result), world::clock, null);
    ComputationId root = graph.add(thunks.get(result.key()));
    graph.next();
    boolean isTaken = graph.state(root) == ComputationState.DONE && graph.counts().cached() > 0;
    graph.release(root);
    return isTaken;
  }

  private void checkStored(Collection<LosingMemo.Result> stored, Model model, String given) {
    for (LosingMemo.Result result : stored) {
      Thunk<?> thunk = thunks.get(result.key());
      assertThat(thunk).as("the thunk of %s", result).isNotNull();
      assertThat(new Outcome.Gave(result.value().get(), false))
          .as("what is stored for %s%s", thunk, given)
          .isIn(model.outcomes(thunk));
    }
  }

  private void noteThunks(Replay replay) {
    Iterables.concat(replay.trace.thunks, replay.trace.resolved)
        .forEach(borne -> thunks.put(borne.key(), borne.thunk()));
  }
}
