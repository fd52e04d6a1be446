package dev.thunkgraph.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator3;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.graph.history.ComputationSummary.Status;
import dev.thunkgraph.graph.history.Explanation;
import dev.thunkgraph.graph.history.GraphQuery;
import dev.thunkgraph.graph.history.GraphView;
import dev.thunkgraph.graph.history.History;
import dev.thunkgraph.store.Store;
import dev.thunkgraph.strategies.Stats;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Holds {@link History} to a plain evaluation of a graph that is edited at random between runs. */
class RandomEditsTest extends InspectedStoreTest {
  private static final int NODES = 40;
  private static final int RUNS = 25;

  record Setting(int node, int salt) {}

  /** It has few results, so that many changes are cut off and many edits are undone. */
  private static final Operator3<Setting, Integer, Integer, Integer> MIX =
      Operator.of("mix", RandomEditsTest::mix).version("1");

  private static int mix(Setting setting, Integer first, Integer second) {
    return (setting.salt + first + 2 * second) % 3;
  }

  private final int[][] inputs = new int[NODES][];
  private final int[] salts = new int[NODES];

  /** After a long first run, only what differs between two graphs is read. */
  @ParameterizedTest
  @CsvSource({"true, 0", "false, 0", "true, 1500", "false, 1500"})
  void theCausesAreTheEditsThatReachedTheTop(boolean labelled, int ballast) {
    Random random = new Random(labelled ? 1 : 2);
    for (int node = 2; node < NODES; node++) {
      inputs[node] = new int[] {node - 1, node == 2 ? 0 : random.nextInt(node)};
    }
    force(
        build(labelled),
        Thunk.all(
            IntStream.range(0, ballast).mapToObj(i -> ECHO.call("x".repeat(990) + i)).toList()));
    int explained = 0;
    for (int run = 2; run <= RUNS; run++) {
      int[] earlierValues = values();
      int[] earlierSalts = salts.clone();
      random.ints(2, 0, NODES).forEach(node -> salts[node] = random.nextInt(4));
      random.ints(1, NODES - 4, NODES).forEach(node -> salts[node] = random.nextInt(30));
      Stats stats = force(build(labelled));

      try (Store store = Store.openReadOnly(store())) {
        History history = new History(store);
        GraphView graph = history.graph(run, GraphQuery.WHOLE);
        assertThat(graph.nodes())
            .hasSize(NODES)
            .filteredOn(node -> node.status() == Status.EXECUTED)
            .hasSize((int) stats.executed());
        Explanation why =
            history.why(Optional.of(run + ":1"), OptionalLong.empty(), OptionalLong.of(run - 1));
        if (why.ran() > 0) {
          explained++;
          assertThat(
                  why.causes().stream()
                      .map(cause -> cause.changes().list().get(0))
                      .map(
                          edit ->
                              edit.before().orElseThrow() + " -> " + edit.after().orElseThrow()))
              .as("run %d", run)
              .containsExactlyInAnyOrderElementsOf(
                  editsThatReachedTheTop(earlierSalts, earlierValues));
        }
      }
    }
    assertThat(explained).isGreaterThan(RUNS / 4);
  }

  private Set<String> editsThatReachedTheTop(int[] earlierSalts, int[] earlierValues) {
    int[] values = values();
    Set<String> edits = new HashSet<>();
    BitSet reached = new BitSet();
    reached.set(NODES - 1);
    for (int node = NODES - 1; node >= 0; node = reached.previousSetBit(node - 1)) {
      if (salts[node] != earlierSalts[node]) {
        edits.add(earlierSalts[node] + " -> " + salts[node]);
      }
      if (node >= 2) {
        Arrays.stream(inputs[node])
            .filter(input -> values[input] != earlierValues[input])
            .forEach(reached::set);
      }
    }
    return edits;
  }

  private int[] values() {
    int[] values = new int[NODES];
    for (int node = 0; node < NODES; node++) {
      values[node] =
          mix(
              new Setting(node, salts[node]),
              node < 2 ? 0 : values[inputs[node][0]],
              node < 2 ? 0 : values[inputs[node][1]]);
    }
    return values;
  }

  private Thunk<Integer> build(boolean labelled) {
    List<Thunk<Integer>> thunks = new ArrayList<>();
    for (int node = 0; node < NODES; node++) {
      Setting setting = new Setting(node, salts[node]);
      Thunk<Integer> thunk =
          node < 2
              ? MIX.call(setting, 0, 0)
              : MIX.apply(
                  Thunk.value(setting), thunks.get(inputs[node][0]), thunks.get(inputs[node][1]));
      thunks.add(labelled ? thunk.named("node " + node) : thunk);
    }
    return thunks.get(NODES - 1);
  }
}
