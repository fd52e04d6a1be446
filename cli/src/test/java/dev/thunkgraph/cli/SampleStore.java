package dev.thunkgraph.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator1;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.graph.history.History;
import dev.thunkgraph.graph.history.HistoryException;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Ref;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.reactors.Execution;
import dev.thunkgraph.reactors.Program;
import dev.thunkgraph.reactors.ReactorClass;
import dev.thunkgraph.reactors.State;
import dev.thunkgraph.store.MissingContentException;
import dev.thunkgraph.store.Store;
import dev.thunkgraph.strategies.Engine;
import dev.thunkgraph.testing.Exit;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * A store with one of everything, as a kill leaves it: pins of each kind and size in tables and in
 * the log, tables that RocksDB wrote and that it ingested, runs, races and a checkpoint.
 */
final class SampleStore {
  private static final int SQUARES = 30_000;
  private static final int SAMPLE_STEP = 512;

  private static final Operator1<Long, Long> SQUARE =
      Operator.of("square", (Long n) -> n * n).version("1");

  /** It fails while there is a file of its name, which decides a race with no timing. */
  private static final Operator1<String, String> ARM =
      Operator.of(
              "arm",
              (String path) -> {
                if (Files.exists(Path.of(path))) {
                  throw new IllegalStateException("not yet");
                }
                return path;
              })
          .version("1");

  private static final Operator1<String, String> ABOVE =
      Operator.of("above", (String winner) -> "built from " + winner).version("1");

  private static final Operator1<Blob, List<Blob>> WRAP =
      Operator.of("wrap", (Blob blob) -> List.of(blob)).version("1");

  /**
   * What a pin keeps.
   *
   * @param samples eight bytes here and there of its random blobs
   * @param hashes the starts of the hashes of its trees and other blobs, which stand with them
   */
  record Kept(Value value, Set<Long> samples, Set<Long> hashes) {}

  final Path store;
  final Map<String, Kept> pins = new TreeMap<>();
  final WordSearch search = new WordSearch();
  private final Path folder;
  private final SplittableRandom random = new SplittableRandom(1);

  SampleStore(Path folder) throws IOException {
    this.folder = folder;
    Path live = folder.resolve("live");
    Files.writeString(
        folder.resolve("thunks.yaml"),
        """
        thunks:
          a: {run: echo a > o, outputs: o}
          b: {run: echo b > o, outputs: o}
          race: {any: [a, b]}
          twice: {run: cat o o > twice, needs: race, outputs: twice}
        """);
    Path tree = Files.createDirectories(folder.resolve("tree/inner")).getParent();
    for (int file = 0; file < 20; file++) {
      Files.write(tree.resolve((file % 2 == 0 ? "inner/" : "") + file), bytes(3000));
    }
    Files.write(tree.resolve("chunked"), bytes(600_000));
    thunk(live, "put", tree, "--name", "tree").output();
    thunk(live, "put", Files.write(folder.resolve("f"), bytes(4 << 20)), "--name", "large")
        .output();
    thunk(live, "put", Files.write(folder.resolve("f"), bytes(900)), "--name", "small").output();
    run(live).output();
    thunk(live, "pin", "twice", "--name", "command").output();
    try (Engine engine = Engine.open(live)) {
      checkpoint(engine);
      Store open = engine.store();
      open.pins().put("ingested", open.contents().put(bytes((4 << 20) - 1)));
      engine.force(Thunk.all(LongStream.range(0, SQUARES).mapToObj(SQUARE::call).toList()));
      engine.force(WRAP.call(open.contents().put(bytes((4 << 20) + 5))).named("wrapped"));
      Files.createFile(folder.resolve("first"));
      engine.force(race());
      Files.delete(folder.resolve("first"));
      engine.force(ARM.call(folder + "/first"));
    }
    thunk(live, "pin", "wrapped", "--name", "result").output();
    try (Engine engine = Engine.open(live)) {
      engine.force(ABOVE.apply(race()).named("raced"));
    }
    thunk(live, "pin", "raced", "--name", "race").output();
    try (Store open = Store.open(live)) {
      for (int pin = 0; pin < 3; pin++) {
        open.pins().put("logged " + pin, open.contents().put(bytes(30_000)));
      }
      open.pins().put("logged large", open.contents().put(bytes((4 << 20) + 9)));
      store = copy(live, folder.resolve("sample"));
      for (String name : open.pins().all().keySet()) {
        Kept kept = read(open, name).orElseThrow();
        pins.put(name, kept);
        search.add(kept.samples);
        search.add(kept.hashes);
      }
    }
  }

  private static void checkpoint(Engine engine) {
    ReactorClass counter = new ReactorClass("Counter");
    State<Integer> count = counter.state("count", Integer.class, 0);
    counter
        .reaction(counter.timer("t", Duration.ZERO, Duration.ofMillis(1)))
        .runs(r -> r.set(count, r.get(count) + 1));
    try (Execution execution = Program.of(counter).on(engine).fast().savedAs("counter").start()) {
      for (int step = 0; step < 3; step++) {
        execution.step();
        execution.checkpoint();
      }
    }
  }

  static Exit thunk(Path store, Object... words) {
    return Cli.thunk(Stream.concat(Stream.of(words), Stream.of("--store", store)).toArray());
  }

  /** Runs the graph file. If that works, its answer is right. */
  Exit run(Path at) throws IOException {
    Path out = folder.resolve("out");
    Exit exit =
        thunk(at, "run", folder + "/thunks.yaml", "twice", "race", "--no-sandbox", "--out", out);
    if (exit.code() == 0) {
      String winner = Files.readString(out.resolve("race/o"));
      assertThat(winner).isIn("a\n", "b\n");
      assertThat(out.resolve("twice/twice")).hasContent(winner + winner);
    }
    return exit;
  }

  /** Forces the operators. The race would now go the other way, if it were run again. */
  void force(Path at) {
    try (Engine engine = Engine.builder().store(at).onWait(notice -> {}).build()) {
      String above = engine.force(ABOVE.apply(race()));
      assertThat(above).isEqualTo("built from " + engine.force(race()));
      for (long n = 0; n < SQUARES; n += 1499) {
        assertThat(engine.force(SQUARE.call(n))).isEqualTo(n * n);
      }
    }
  }

  /** Reads all of a pin; empty if any of it is missing. */
  static Optional<Kept> read(Store store, String name) {
    try {
      History history = new History(store);
      Kept kept =
          new Kept(
              history.valueOf(history.resolve("pin:" + name)), new HashSet<>(), new HashSet<>());
      kept.value.refs().forEach(ref -> read(store, ref, kept));
      return Optional.of(kept);
    } catch (MissingContentException | HistoryException missing) {
      return Optional.empty();
    }
  }

  private static void read(Store store, Ref ref, Kept kept) {
    if (ref instanceof Tree tree) {
      kept.hashes.add(ref.hash().word0());
      for (TreeEntry entry : store.contents().list(tree).values()) {
        read(store, entry instanceof TreeEntry.File file ? file.blob() : (Tree) entry, kept);
      }
      return;
    }
    ByteBuffer bytes = ByteBuffer.wrap(store.contents().read((Blob) ref));
    if (bytes.limit() < SAMPLE_STEP) {
      kept.hashes.add(ref.hash().word0());
    }
    for (int at = 0; at + SAMPLE_STEP <= bytes.limit(); at += SAMPLE_STEP) {
      kept.samples.add(bytes.getLong(at));
    }
  }

  /** Files that the store never changes are linked. */
  static Path copy(Path from, Path to) throws IOException {
    try (Stream<Path> paths = Files.walk(from)) {
      for (Path path : paths.toList()) {
        Path target = to.resolve(from.relativize(path));
        if (path.toString().endsWith(".sst") || path.getParent().endsWith("large")) {
          Files.createLink(target, path);
        } else {
          Files.copy(path, target);
        }
      }
    }
    return to;
  }

  private Thunk<String> race() {
    return Thunk.any(List.of(ARM.call(folder + "/first"), ARM.call(folder + "/second")));
  }

  private byte[] bytes(int size) {
    byte[] bytes = new byte[size];
    random.nextBytes(bytes);
    return bytes;
  }
}
