package dev.thunkgraph.benchmarks;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator2;
import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.store.files.Removal;
import dev.thunkgraph.strategies.Engine;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A large value as the argument and the result of one {@code force}, beside Kryo. */
public final class ValueBenchmark {
  private static final int RECORDS = 100_000;
  private static final int ROUNDS = 11;

  /** It is public for Kryo. */
  public record Order(long id, String customer, double total, List<String> items) {}

  private static final Operator2<Integer, Object, Object> PASS =
      Operator.of("pass", (Integer round, Object data) -> List.of(round, data));

  private ValueBenchmark() {}

  public static void main(String[] args) throws Exception {
    List<Order> list = new ArrayList<>();
    Map<String, Order> map = new HashMap<>();
    for (int i = 0; i < RECORDS; i++) {
      list.add(
          new Order(i, "customer " + i % 977, i / 4.0, List.of("item " + i % 31, "item " + i % 7)));
      map.put("order " + i, list.get(i));
    }
    measure("a list of 100,000 records, warm", list);
    measure("a map of 100,000 records, warm", map);
  }

  private static void measure(String name, Object data) throws Exception {
    Kryo kryo = new Kryo();
    kryo.setRegistrationRequired(false);
    kryo.register(Order.class);
    Figure peer = Figure.nanos(Rounds.medians(ROUNDS, ROUNDS, round -> roundTrip(kryo, data))[0]);
    Path folder = Files.createTempDirectory("thunkgraph-benchmark");
    for (String pass : List.of("new", "stored")) {
      try (Engine engine = Engine.open(folder.resolve("store"))) {
        double nanos =
            Rounds.medians(ROUNDS, ROUNDS, round -> engine.force(PASS.call(round, data)))[0];
        Rounds.check(engine.stats().executed(), pass.equals("new") ? 2 * ROUNDS : 0);
        Row.cost(name + ", " + pass, Figure.nanos(nanos), "a Kryo round trip and SHA-256", peer)
            .print();
      }
    }
    Removal.delete(folder);
  }

  private static Object roundTrip(Kryo kryo, Object data) {
    try (Output out = new Output(4096, -1)) {
      kryo.writeClassAndObject(out, data);
      byte[] bytes = out.toBytes();
      return List.of(Digest.SHA256.hash(bytes), kryo.readClassAndObject(new Input(bytes)));
    }
  }
}
