package dev.thunkgraph.benchmarks;

import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.store.Bundle;
import dev.thunkgraph.store.BundleWriter;
import dev.thunkgraph.store.Store;
import dev.thunkgraph.store.Verification;
import dev.thunkgraph.store.files.Removal;
import dev.thunkgraph.store.records.Reduction;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;

/**
 * Times the upkeep of a store of small blobs, each with a reduction that names it, beside one
 * SHA-256 pass over the store's files. Opening and closing are part of each time.
 *
 * <p>Arguments: numbers of blobs.
 */
public final class UpkeepBenchmark {
  private static final Hash OPERATOR = Digest.SHA256.hash(new byte[0]);

  private final Path folder;
  private final Path store;
  private final Path bundle;
  private final int count;

  private UpkeepBenchmark(Path folder, int count) {
    this.folder = folder;
    this.store = folder.resolve("store");
    this.bundle = folder.resolve("bundle");
    this.count = count;
  }

  public static void main(String[] arguments) throws Exception {
    List<Row> unused = measure(20_000);
    for (String count : arguments) {
      measure(Integer.parseInt(count)).forEach(Row::print);
    }
  }

  private static List<Row> measure(int count) throws Exception {
    Path folder = Files.createTempDirectory("upkeep-benchmark");
    try {
      return new UpkeepBenchmark(folder, count).measure();
    } finally {
      Removal.delete(folder);
    }
  }

  private List<Row> measure() throws Exception {
    fill();
    Figure floor = Figure.nanos(Rounds.medians(1, 1, round -> FolderBenchmark.hashAll(store))[0]);
    List<Row> rows = new ArrayList<>();
    rows.add(row("open and look one up", round -> lookUp(), floor));
    rows.add(row("verify", round -> verify(), floor));
    rows.add(row("export", round -> export(), floor));
    rows.add(row("import", round -> importAll(), floor));
    rows.add(row("gc to half", round -> collect(), floor));
    return rows;
  }

  private Row row(String step, Rounds.Work work, Figure floor) throws Exception {
    String what = Figure.count(count, "objects: ").text() + step;
    return Row.cost(
        what, Figure.nanos(Rounds.medians(0, 1, work)[0]), "SHA-256 of the store's files", floor);
  }

  private static Hash key(int number) {
    SplittableRandom random = new SplittableRandom(number);
    return new Hash(random.nextLong(), random.nextLong(), random.nextLong(), random.nextLong());
  }

  private void fill() {
    SplittableRandom random = new SplittableRandom(1);
    try (Store open = Store.open(store)) {
      for (int number = 0; number < count; number++) {
        byte[] bytes = new byte[20 + number % 40];
        random.nextBytes(bytes);
        Value blob = Value.of(open.contents().put(bytes));
        open.reductions().put(OPERATOR, key(number), new Reduction(blob, 1, number, new byte[0]));
      }
    }
  }

  private void lookUp() {
    try (Store open = Store.open(store)) {
      Reduction first = Objects.requireNonNull(open.reductions().get(OPERATOR, key(0)));
      Rounds.check(open.contents().read((Blob) first.value().get()).length, 20);
    }
  }

  private void verify() {
    try (Store open = Store.openReadOnly(store)) {
      Verification found = open.upkeep().verify();
      Rounds.check(found.found() + found.incomplete(), 0);
      Rounds.check(found.objects() + found.reductions(), 2L * count);
    }
  }

  private void export() {
    try (Store open = Store.openReadOnly(store);
        BundleWriter writer = new BundleWriter(open, bundle)) {
      writer.addMadeBy((run, computation) -> true);
      writer.finish();
    }
  }

  private void importAll() {
    try (Bundle read = Bundle.open(bundle);
        Store open = Store.open(folder.resolve("other"))) {
      Bundle.Summary taken = read.importInto(open, true);
      Rounds.check(taken.objects() + taken.reductions(), 2L * count);
    }
  }

  private void collect() {
    try (Store open = Store.open(store)) {
      long half = open.upkeep().size() / 2;
      Rounds.check(Math.max(half, open.upkeep().collect(half).sizeAfter()), half);
    }
  }
}
