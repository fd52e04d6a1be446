package dev.thunkgraph.benchmarks;

import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Hasher;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.store.Store;
import dev.thunkgraph.store.files.Removal;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/**
 * Times a folder on its way into and out of a store, beside one thread that does the least that the
 * same job takes. Files have up to 4 KB, and a hundred share a folder. Opening and closing the
 * store are part of each time.
 *
 * <p>Arguments: pairs of a number of files and a number of rounds.
 */
public final class FolderBenchmark {

  /** A file that has only just been written is not taken into the stat cache. */
  private static final long SETTLING_MILLIS = 200;

  private final Path folder;
  private final Path sources;
  private final int count;

  private FolderBenchmark(Path folder, int count) {
    this.folder = folder;
    this.sources = folder.resolve("sources");
    this.count = count;
  }

  public static void main(String[] arguments) throws Exception {
    List<Row> unused = measure(2000, 3);
    for (int at = 0; at < arguments.length; at += 2) {
      measure(Integer.parseInt(arguments[at]), Integer.parseInt(arguments[at + 1]))
          .forEach(Row::print);
    }
  }

  private static List<Row> measure(int count, int rounds) throws Exception {
    Path folder = Files.createTempDirectory("folder-benchmark");
    try {
      return new FolderBenchmark(folder, count).measure(rounds);
    } finally {
      Removal.delete(folder);
    }
  }

  private List<Row> measure(int rounds) throws Exception {
    write(sources);
    Thread.sleep(SETTLING_MILLIS);
    double[] nanos =
        Rounds.medians(
            0,
            rounds,
            this::put,
            round -> hashAll(sources),
            this::snapshot,
            round -> Rounds.check(filesIn(sources).size(), count),
            this::get,
            round -> write(folder.resolve("plain" + round)));
    Rounds.check(filesIn(folder.resolve("copy0")).size(), count);
    return List.of(
        row("snapshot and pin, as `put` does", nanos[0], "read and hash each", nanos[1]),
        row("snapshot again", nanos[2], "stat each", nanos[3]),
        row("check out, as `get` does", nanos[4], "write each", nanos[5]));
  }

  private Row row(String step, double own, String floor, double theirs) {
    return Row.cost(
        Figure.count(count, "files: ").text() + step,
        Figure.nanos(own),
        floor,
        Figure.nanos(theirs));
  }

  private void put(int round) {
    try (Store store = Store.open(folder.resolve("store" + round))) {
      store.pins().put("sources", store.snapshot(sources));
    }
  }

  private void snapshot(int round) {
    try (Store store = Store.open(folder.resolve("store" + round))) {
      if (!store.snapshot(sources).equals(store.pins().get("sources").orElseThrow())) {
        throw new IllegalStateException("the same files gave another tree");
      }
    }
  }

  private void get(int round) {
    try (Store store = Store.openReadOnly(folder.resolve("store" + round))) {
      Tree tree = (Tree) store.pins().get("sources").orElseThrow();
      store.contents().checkout(tree, folder.resolve("copy" + round));
    }
  }

  private void write(Path root) throws IOException {
    SplittableRandom random = new SplittableRandom(1);
    Path parent = root;
    for (int number = 0; number < count; number++) {
      if (number % 100 == 0) {
        parent = Files.createDirectories(root.resolve("folder " + number / 100));
      }
      byte[] bytes = new byte[random.nextInt(4000)];
      random.nextBytes(bytes);
      Files.write(parent.resolve("file " + number), bytes);
    }
  }

  private static List<Path> filesIn(Path root) throws IOException {
    try (Stream<Path> files =
        Files.find(root, Integer.MAX_VALUE, (path, found) -> found.isRegularFile())) {
      return files.toList();
    }
  }

  static void hashAll(Path root) throws IOException {
    byte[] buffer = new byte[256 << 10];
    Hasher hasher = Digest.SHA256.newHasher();
    for (Path file : filesIn(root)) {
      try (InputStream in = Files.newInputStream(file)) {
        for (int length; (length = in.read(buffer)) > 0; ) {
          hasher.update(buffer, 0, length);
        }
      }
      hasher.finish();
    }
  }
}
