package dev.thunkgraph.benchmarks;

import static java.util.concurrent.CompletableFuture.supplyAsync;

import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator1;
import dev.thunkgraph.graph.Operator2;
import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.store.files.Removal;
import dev.thunkgraph.strategies.Engine;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** What a program pays for large values, and for many small calls. */
public final class LibraryBenchmark {
  private static final int CALLS = 40_000;

  record Order(long id, String customer, double total, List<String> items) {}

  private static final Operator2<Integer, Object, Object> PASS =
      Operator.of("pass", (Integer round, Object data) -> List.of(round, data));
  private static final Operator1<Integer, Integer> SMALL =
      Operator.of("small", (Integer n) -> n + 1);

  private LibraryBenchmark() {}

  public static void main(String[] args) throws Exception {
    Path folder = Files.createTempDirectory("thunkgraph-benchmark");
    large(folder, "a list of %,d records", LibraryBenchmark::orders);
    large(folder, "a map of %,d strings", LibraryBenchmark::counts);
    large(folder, "a string of %,d lines", n -> String.join("\n", counts(n).keySet()));
    large(folder, "an array of %,d doubles", n -> new Random(1).doubles(n).toArray());

    for (int threads : List.of(1, 8)) {
      small("in memory", Engine.builder(), threads);
      small("on disk", Engine.builder().store(folder.resolve("small" + threads)), threads);
    }
    Removal.delete(folder);
  }

  private static List<Order> orders(int n) {
    List<Order> orders = new ArrayList<>();
    for (int i = 0; i < n; i++) {
      orders.add(
          new Order(i, "customer " + i % 977, i / 4.0, List.of("item " + i % 31, "item " + i % 7)));
    }
    return orders;
  }

  private static Map<String, Integer> counts(int n) {
    Map<String, Integer> counts = new HashMap<>();
    Random random = new Random(1);
    while (counts.size() < n) {
      counts.put(Long.toString(random.nextLong() >>> 20, 36), counts.size());
    }
    return counts;
  }

  private static void large(Path folder, String name, IntFunction<Object> maker) throws Exception {
    for (int items : List.of(100, 100_000, 1_000_000)) {
      Object data = maker.apply(items);
      byte[] bytes = Value.of(data).toBytes();
      int rounds = items < 1000 ? 501 : 3;
      int warmUps = items < 1_000_000 ? rounds : 0;
      Figure floor =
          Figure.nanos(Rounds.medians(rounds, rounds, round -> Digest.SHA256.hash(bytes))[0]);
      for (String pass : List.of("new", "stored")) {
        try (Engine engine = Engine.open(folder.resolve("large"))) {
          double nanos =
              Rounds.medians(warmUps, rounds, round -> engine.force(PASS.call(round, data)))[0];
          Rounds.check(engine.stats().executed(), pass.equals("new") ? warmUps + rounds : 0);
          String what = String.format(Locale.ROOT, name + ", %s", items, pass);
          Row.cost(what, Figure.nanos(nanos), "SHA-256 of it", floor).print();
        }
      }
      Removal.delete(folder.resolve("large"));
    }
  }

  private static void small(String name, Engine.Builder builder, int threads) throws Exception {
    ExecutorService callers = Executors.newFixedThreadPool(threads);
    ExecutorService pool = Executors.newFixedThreadPool(2);
    try (Engine engine = builder.threads(2).build()) {
      Rounds.Work forces = calls(callers, threads, n -> engine.force(SMALL.call(n)));
      Rounds.Work handOffs = calls(callers, threads, n -> supplyAsync(() -> n + 1, pool).join());
      double[] nanos = Rounds.medians(1, 3, forces, forces, handOffs);
      Rounds.check(engine.stats().executed(), 4 * CALLS);
      String from = threads == 1 ? "one thread" : threads + " threads";
      for (int i = 0; i < 2; i++) {
        Row.cost(
                "a small `force` " + name + ", from " + from + (i == 0 ? ", new" : ", repeated"),
                Figure.nanos(nanos[i] / CALLS),
                "a thread pool",
                Figure.nanos(nanos[2] / CALLS))
            .print();
      }
    } finally {
      callers.shutdown();
      pool.shutdown();
    }
  }

  /** Each round has new arguments, which the callers share out. */
  private static Rounds.Work calls(ExecutorService callers, int threads, IntUnaryOperator call) {
    return round -> {
      List<Future<?>> all = new ArrayList<>();
      for (int thread = 0; thread < threads; thread++) {
        int first = round * CALLS + thread * CALLS / threads;
        IntStream share = IntStream.range(first, first + CALLS / threads);
        all.add(callers.submit(() -> share.forEach(n -> Rounds.check(call.applyAsInt(n), n + 1L))));
      }
      for (Future<?> each : all) {
        each.get();
      }
    };
  }
}
