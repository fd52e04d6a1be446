package dev.thunkgraph.graph;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Hash;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class RecentResultsTest {
  private static final int NODES = 40_000;
  private static final Operator3<Integer, Integer, Integer, Integer> MIX =
      Operator.of("mix", (Integer n, Integer a, Integer b) -> n + a + b).version("1");

  private static final class CountingMemo implements Memo {
    private final Map<Hash, Recalled> results = new HashMap<>();
    private int hits;

    @Override
    public Recalled recall(Application<?> thunk, Hash key) {
      hits += results.containsKey(key) ? 1 : 0;
      return results.get(key);
    }

    @Override
    public void remember(Operator operator, Hash key, Recalled result) {
      results.put(key, result);
    }

    @Override
    public boolean isOwn(Recalled recalled) {
      return true;
    }

    @Override
    public boolean keepsResults() {
      return true;
    }
  }

  @Test
  void resultsThatAreNeededLongAfterComeToStayAtHand() throws Exception {
    List<Thunk<Integer>> nodes = new ArrayList<>(List.of(Thunk.value(0)));
    for (int n = 1; n <= NODES; n++) {
      nodes.add(MIX.apply(Thunk.value(n), nodes.get(Math.max(0, n - 6_000)), nodes.get(n - 1)));
    }
    CountingMemo memo = new CountingMemo();
    ExecutionGraph graph =
        new ExecutionGraph(Digest.SHA256, (operator, failed) -> true, memo, new Observer() {});
    ComputationId root = graph.add(nodes.get(NODES));
    for (Optional<Task> task = graph.next(); task.isPresent(); task = graph.next()) {
      graph.reduce(task.get(), task.get().run());
    }
    assertThat(graph.state(root)).isEqualTo(State.DONE);
    assertThat(memo.hits).isBetween(1, 4_000);
  }
}
