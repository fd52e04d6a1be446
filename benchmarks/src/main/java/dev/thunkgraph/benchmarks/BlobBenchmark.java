package dev.thunkgraph.benchmarks;

import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Hasher;
import dev.thunkgraph.store.Store;
import dev.thunkgraph.store.files.Removal;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.ToDoubleFunction;

/**
 * Times large blobs on their way into and out of a store on disk, beside the digest alone, and
 * beside a plain file that is written, and then synced. Each round has a new store, which is opened
 * anew to be read.
 *
 * <p>Arguments: pairs of a size in MiB and a number of rounds.
 */
public final class BlobBenchmark {
  private static final double TARGET = 0.7;

  /** Nanoseconds. */
  private record Round(long digest, long written, long file, long in, long pinned, long out) {}

  private BlobBenchmark() {}

  public static void main(String[] arguments) throws IOException {
    for (int warmUp = 0; warmUp < 3; warmUp++) {
      Round unused = measure(64 << 20);
    }
    for (int at = 0; at < arguments.length; at += 2) {
      long size = Long.parseLong(arguments[at]) << 20;
      Round[] rounds = new Round[Integer.parseInt(arguments[at + 1])];
      for (int round = 0; round < rounds.length; round++) {
        rounds[round] = measure(size);
        System.err.println(rounds[round]);
      }
      String blob = "a blob of " + (size < 1 << 30 ? (size >> 20) + " MiB" : (size >> 30) + " GiB");
      Figure digest = median(rounds, Round::digest);
      Row.speed(blob + ", in", median(rounds, Round::in), "SHA-256 alone", digest)
          .printWithTarget(TARGET);
      Row.speed(
              blob + ", in",
              median(rounds, Round::in),
              "a plain file, written and not hashed",
              median(rounds, Round::written))
          .print();
      Row.speed(blob + ", out", median(rounds, Round::out), "SHA-256 alone", digest)
          .printWithTarget(TARGET);
      Row.speed(
              blob + ", in and pinned",
              median(rounds, Round::pinned),
              "a plain file, written and synced",
              median(rounds, Round::file))
          .print();
    }
  }

  private static Figure median(Round[] rounds, ToDoubleFunction<Round> time) {
    return Figure.nanos(Rounds.median(Arrays.stream(rounds).mapToDouble(time).toArray()));
  }

  private static Round measure(long size) throws IOException {
    Path folder = Files.createTempDirectory("blob-benchmark");
    try {
      return measure(folder, size);
    } finally {
      Removal.delete(folder);
    }
  }

  private static Round measure(Path folder, long size) throws IOException {
    Noise noise = new Noise(size);
    long start = System.nanoTime();
    Hasher hasher = Digest.SHA256.newHasher();
    for (long left = size; left > 0; left -= Noise.BLOCK_SIZE) {
      hasher.update(noise.block, 0, Noise.BLOCK_SIZE);
    }
    Hash expected = hasher.finish();
    long digest = System.nanoTime() - start;

    Path plain = folder.resolve("plain");
    start = System.nanoTime();
    long written;
    try (FileOutputStream file = new FileOutputStream(plain.toFile())) {
      for (long left = size; left > 0; left -= Noise.BLOCK_SIZE) {
        file.write(noise.block);
      }
      written = System.nanoTime() - start;
      file.getFD().sync();
    }
    long file = System.nanoTime() - start;
    Files.delete(plain);

    Blob blob;
    long in;
    long pinned;
    try (Store store = Store.open(folder)) {
      start = System.nanoTime();
      blob = store.contents().put(noise);
      store.flush();
      in = System.nanoTime() - start;
      store.pins().put("blob", blob);
      pinned = System.nanoTime() - start;
    }
    if (!blob.hash().equals(expected)) {
      throw new IllegalStateException("the store gave another hash");
    }

    try (Store store = Store.open(folder)) {
      start = System.nanoTime();
      Rounds.check(store.contents().open(blob).transferTo(OutputStream.nullOutputStream()), size);
      return new Round(digest, written, file, in, pinned, System.nanoTime() - start);
    }
  }
}
