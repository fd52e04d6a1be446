package dev.thunkgraph.benchmarks;

import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator1;
import dev.thunkgraph.store.Store;
import dev.thunkgraph.store.files.Removal;
import dev.thunkgraph.strategies.Engine;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;

/**
 * Times the shortest uses of a store on disk, beside a plain file that is written and synced. Each
 * kind of use has a store of its own, so that none pays for what another has left in the log.
 *
 * <p>Argument: the number of rounds, which follow as many that do not count.
 */
public final class OpeningBenchmark {
  private static final int SIZE = 1000;
  private static final int FORCES = 100;
  private static final Operator1<Long, Long> SQUARE = Operator.of("square", (Long n) -> n * n);

  private final Path folder;
  private final Engine engine;

  private OpeningBenchmark(Path folder, Engine engine) {
    this.folder = folder;
    this.engine = engine;
  }

  public static void main(String[] arguments) throws Exception {
    Path folder = Files.createTempDirectory("opening-benchmark");
    try (Engine engine = Engine.open(folder.resolve("open"))) {
      new OpeningBenchmark(folder, engine).measure(Integer.parseInt(arguments[0]));
    } finally {
      Removal.delete(folder);
    }
  }

  private void measure(int rounds) throws Exception {
    for (String name : List.of("written", "read")) {
      put(name, 0);
      force(name, 0);
    }
    double[] nanos =
        Rounds.medians(
            rounds,
            rounds,
            this::writePlainFile,
            round -> Store.open(folder.resolve("new" + round)).close(),
            round -> Store.open(folder.resolve("written")).close(),
            round -> Store.openReadOnly(folder.resolve("read")).close(),
            round -> put("put", round),
            round -> force("forced", round),
            this::forceMany);
    List<String> steps =
        List.of(
            "create a store and close it",
            "open a store and close it",
            "open a store to read, and close it",
            "open, put and pin 1 KB, close",
            "open, force a new thunk, close",
            "force " + FORCES + " new thunks in turn, on an open store");
    for (int step = 0; step < steps.size(); step++) {
      Figure own = Figure.nanos(nanos[step + 1]);
      Row.cost(steps.get(step), own, "1 KB written and synced", Figure.nanos(nanos[0])).print();
    }
  }

  private void writePlainFile(int round) throws IOException {
    try (FileOutputStream out = new FileOutputStream(folder.resolve("plain" + round).toFile())) {
      out.write(bytes(round));
      out.getFD().sync();
    }
  }

  private void put(String name, int round) {
    try (Store store = Store.open(folder.resolve(name))) {
      store.pins().put("pin " + round, store.contents().put(bytes(round)));
    }
  }

  private void force(String name, long round) {
    try (Engine opened = Engine.open(folder.resolve(name))) {
      Rounds.check(opened.force(SQUARE.call(round)), round * round);
    }
  }

  private void forceMany(long round) {
    for (long n = round * FORCES; n < (round + 1) * FORCES; n++) {
      Rounds.check(engine.force(SQUARE.call(n)), n * n);
    }
  }

  private static byte[] bytes(int seed) {
    byte[] bytes = new byte[SIZE];
    new SplittableRandom(seed).nextBytes(bytes);
    return bytes;
  }
}
