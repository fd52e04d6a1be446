package dev.thunkgraph.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.store.BundleWriter;
import dev.thunkgraph.store.Store;
import dev.thunkgraph.store.records.Reduction;
import dev.thunkgraph.testing.Exit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/**
 * A graph file, a bundle and a store, with which {@code run}, {@code gc} and {@code import} have
 * work to do.
 */
final class Workshop {
  static final List<String> JOBS = List.of("run", "gc", "import");

  private static final int PARTS = 8;

  private final Path folder;
  private final Path store;
  private final int partSize;
  private final String pinned;

  /** At a scale of 8 and up, there are large blobs and large batches. */
  Workshop(Path folder, Path store, int scale) throws IOException {
    this.folder = folder;
    this.store = store;
    this.partSize = 70_000 * scale;
    Files.writeString(
        folder.resolve("thunks.yaml"),
        """
        thunks:
          part:
            foreach: [a, b, c, d, e, f, g, h]
            run: yes ${item}$(cat seed) | head -c %d > parts/${item}
            inputs: seed
            outputs: ['parts/${item}']
          all: {run: cat parts/* > all, needs: part, outputs: all}
        """
            .formatted(partSize));
    try (Store source = Store.inMemory(Digest.SHA256);
        BundleWriter bundle = new BundleWriter(source, folder.resolve("bundle"))) {
      for (int number = 0; number < 2500 * scale; number++) {
        byte[] bytes =
            new byte[number == 0 ? PARTS * partSize : number % 1000 == 0 ? partSize : 40];
        new SplittableRandom(number).nextBytes(bytes);
        Blob blob = source.contents().put(bytes);
        Object value =
            number % 10 == 0
                ? source.contents().putTree(Map.of("file", new TreeEntry.File(blob, false)))
                : blob;
        source
            .reductions()
            .put(
                Digest.SHA256.hash(new byte[0]),
                blob.hash(),
                new Reduction(Value.of(value), 0, 0, new byte[0]));
      }
      bundle.addMadeBy((run, computation) -> true);
      bundle.finish();
    }
    pinned =
        thunk("put", Files.writeString(folder.resolve("pinned"), "pinned").toString()).output();
  }

  /** Gives the job something to do, and returns its command line. */
  String[] prepare(String job, int seed) throws IOException {
    Files.writeString(folder.resolve("seed"), "" + seed % 10);
    return switch (job) {
      case "run" -> run("--max-size", "" + 3 * PARTS * partSize);
      case "gc" -> {
        thunk("import", folder + "/bundle", "--trust").output();
        yield line("gc", "--max-size", "" + 2 * PARTS * partSize);
      }
      default -> {
        thunk("gc", "--max-size", "0").output();
        yield line("import", folder + "/bundle", "--trust");
      }
    };
  }

  /** The store is sound, has its pin, and gives the right answer. */
  void check() throws IOException {
    assertThat(thunk("verify").output()).endsWith("all sound");
    assertThat(thunk("cat", pinned).out()).isEqualTo("pinned");
    Cli.thunk((Object[]) run()).output();
    StringBuilder expected = new StringBuilder();
    for (char part = 'a'; part < 'a' + PARTS; part++) {
      expected.append(
          (part + Files.readString(folder.resolve("seed")) + "\n").repeat(partSize), 0, partSize);
    }
    assertThat(Files.readString(folder.resolve("out/all/all")).contentEquals(expected))
        .as("the answer is right")
        .isTrue();
  }

  private String[] run(String... more) {
    return line(
        Stream.concat(
                Stream.of("run", folder + "/thunks.yaml", "--no-sandbox", "--out", folder + "/out"),
                Stream.of(more))
            .toArray(String[]::new));
  }

  private String[] line(String... words) {
    return Stream.concat(Stream.of(words), Stream.of("--store", store.toString()))
        .toArray(String[]::new);
  }

  private Exit thunk(String... words) {
    return Cli.thunk((Object[]) line(words));
  }
}
