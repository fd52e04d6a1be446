package dev.thunkgraph.benchmarks;

import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator1;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.store.Store;
import dev.thunkgraph.store.files.Removal;
import dev.thunkgraph.strategies.Engine;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/**
 * Times a client of a store beside an owner that is alone. The client's owner is idle and in the
 * same JVM, and is reached through the socket all the same.
 *
 * <p>Argument: the number of rounds, which follow as many that do not count.
 */
public final class ClientBenchmark {
  private static final int FORCES = 100;
  private static final int LEAVES = 100_000;
  private static final int HITS = 10_000;
  private static final Operator1<Long, Long> SQUARE = Operator.of("square", (Long n) -> n * n);

  /** One round on one store. */
  private interface Use {
    void run(Path store, int round);
  }

  private ClientBenchmark() {}

  public static void main(String[] arguments) throws Exception {
    int rounds = Integer.parseInt(arguments[0]);
    Path folder = Files.createTempDirectory("client-benchmark");
    Path alone = folder.resolve("alone");
    Path shared = folder.resolve("shared");
    Map<String, Use> uses = new LinkedHashMap<>();
    uses.put("open, force a new thunk, close", (store, round) -> forceInTurn(store, -1 - round, 1));
    uses.put(
        "open, force " + FORCES + " new thunks in turn, close",
        (store, round) -> forceInTurn(store, -1000L * (round + 1), FORCES));
    uses.put(
        "open, force 100,000 new calls of a stored operator, close",
        (store, round) -> forceAll(store, (long) round * LEAVES, LEAVES));
    uses.put(
        "open, force 10,000 stored calls, close",
        (store, round) -> forceAll(store, round + 1, HITS));
    try (Store owner = Store.open(shared)) {
      for (Map.Entry<String, Use> use : uses.entrySet()) {
        double[] nanos =
            Rounds.medians(
                rounds,
                rounds,
                round -> use.getValue().run(shared, round),
                round -> use.getValue().run(alone, round));
        Row.cost(
                "as a client: " + use.getKey(),
                Figure.nanos(nanos[0]),
                "alone on the store",
                Figure.nanos(nanos[1]))
            .print();
      }
    } finally {
      Removal.delete(folder);
    }
  }

  private static void forceInTurn(Path store, long first, int count) {
    try (Engine engine = Engine.open(store)) {
      for (long n = first; n < first + count; n++) {
        Rounds.check(engine.force(SQUARE.call(n)), n * n);
      }
    }
  }

  private static void forceAll(Path store, long first, int count) {
    List<Thunk<Long>> calls =
        LongStream.range(first, first + count).mapToObj(SQUARE::call).toList();
    try (Engine engine = Engine.open(store)) {
      Rounds.check(engine.force(Thunk.all(calls)).get(0), first * first);
    }
  }
}
