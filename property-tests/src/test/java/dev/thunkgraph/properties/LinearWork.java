package dev.thunkgraph.properties;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Sets;
import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.ComputationId;
import dev.thunkgraph.graph.ExecutionGraph;
import dev.thunkgraph.graph.Thunk;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;

/** 3. A rewrite works out no digest, and total work is linear. */
final class LinearWork implements Invariant {
  private int earlierLookups;

  @Override
  public void afterChange(Replay replay) {
    assertThat(replay.digestsInGraph).as("digests that the graph worked out unasked").isZero();
  }

  @Override
  public void onAsk(Replay replay, ComputationId id) {
    ExecutionGraph graph = replay.graph;
    assertThat(CountedDigests.during(() -> graph.hash(id)))
        .as("digests for %s", id)
        .isLessThanOrEqualTo(mostDigests(replay, id));
    assertThat(CountedDigests.during(() -> graph.hash(id))).as("digests on asking again").isZero();
  }

  /** One for each computation, edge and thunk beneath it, however many paths lead there. */
  private static int mostDigests(Replay replay, ComputationId id) {
    Set<ComputationId> beneath = new HashSet<>();
    for (ComputationId each : replay.reachableFrom(List.of(id))) {
      beneath.add(each);
      replay.trace.needsOf(each).values().forEach(need -> beneath.add(need.argument));
    }
    Set<Thunk<?>> thunks = Sets.newIdentityHashSet();
    beneath.forEach(each -> replay.graph.thunk(each).ifPresent(thunk -> gather(thunk, thunks)));
    return beneath.size() + thunks.size();
  }

  private static void gather(Thunk<?> thunk, Set<Thunk<?>> thunks) {
    if (thunk instanceof Application<?> application && thunks.add(thunk)) {
      for (int i = 0; i < application.arity(); i++) {
        gather(application.argument(i), thunks);
      }
    }
  }

  @Override
  public void beforeClose(Replay replay) {
    Trace trace = replay.trace;
    if (trace.rewinds == 0) {
      assertThat(trace.resolved.size()).as("second keys").isLessThanOrEqualTo(trace.thunks.size());
      assertThat(replay.memo.lookups - earlierLookups)
          .as("look-ups")
          .isLessThanOrEqualTo(trace.thunks.size() + trace.resolved.size());
    }
    Program program = replay.history.program();
    if (!replay.history.hasMemo()
        && !program.hasRace()
        && !program.looks()
        && !program.has(Program.Form.AND, Program.Form.OR)
        && trace.ids.stream()
            .flatMap(id -> trace.valueOf(id).stream())
            .allMatch(value -> value.size() < 200)) {
      assertThat(replay.digestsElsewhere).as("digests with no memo, race or large value").isZero();
    }
    if (trace.cancellations + replay.losses == 0 && !program.looks() && !replay.mayHaveFailed()) {
      IdentityHashMap<Thunk<?>, Integer> arities = new IdentityHashMap<>();
      trace.thunks.forEach(borne -> arities.put(borne.thunk(), borne.thunk().arity()));
      assertThat(trace.edges)
          .as("edges")
          .isLessThanOrEqualTo(arities.values().stream().mapToInt(n -> n).sum());
    }
    earlierLookups = replay.memo.lookups;
  }
}
