package dev.thunkgraph.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.store.records.Reduction;
import dev.thunkgraph.store.storage.LocalStorage;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Data for tests, the same for the same number. */
public final class Samples {
  static final Hash OPERATOR = key(-1);

  private Samples() {}

  static Hash key(long number) {
    SplittableRandom random = new SplittableRandom(number);
    return new Hash(random.nextLong(), random.nextLong(), random.nextLong(), random.nextLong());
  }

  static Reduction reduction(Object value) {
    return new Reduction(Value.of(value), 1, 2, new byte[0]);
  }

  public static byte[] bytes(int size) {
    byte[] bytes = new byte[size];
    new SplittableRandom(size).nextBytes(bytes);
    return bytes;
  }

  /** Different bytes for each seed. */
  public static byte[] bytes(int size, long seed) {
    byte[] bytes = new byte[size];
    new SplittableRandom(seed).nextBytes(bytes);
    return bytes;
  }

  /** Stores a reduction to a new blob, and keeps no hold on that. */
  static void putResult(Store store, long number, int size) {
    store
        .reductions()
        .put(OPERATOR, key(number), reduction(store.contents().put(bytes(size, number))));
  }

  /** The numbers below {@code count} that have a reduction. It notes no use. */
  static List<Long> kept(Store store, long count) {
    return LongStream.range(0, count)
        .filter(number -> store.reductions().stored(key(number)) != null)
        .boxed()
        .toList();
  }

  static void assertWhole(Store store) {
    Verification found = store.upkeep().verify();
    assertThat(found.problems()).isEmpty();
    assertThat(found.incomplete()).isZero();
  }

  static Reduction raced(Object value, Reduction.Basis basis) {
    return new Reduction(Value.of(value), 1, 2, new byte[0], basis);
  }

  static byte[] text(String text) {
    return text.getBytes(UTF_8);
  }

  static TreeEntry file(Store store, String text) {
    return new TreeEntry.File(store.contents().put(text(text)), false);
  }

  /** A stream of zeros that runs {@code atEnd} where it ends. */
  static InputStream zeros(long size, Runnable atEnd) {
    return new InputStream() {
      private long left = size;

      @Override
      public int read() {
        return read(new byte[1], 0, 1) < 0 ? -1 : 0;
      }

      @Override
      public int read(byte[] to, int offset, int length) {
        if (left == 0) {
          atEnd.run();
          return -1;
        }
        int count = (int) Math.min(left, length);
        Arrays.fill(to, offset, offset + count, (byte) 0);
        left -= count;
        return count;
      }
    };
  }

  /** The files beneath a folder whose names end so, in order. */
  static List<Path> files(Path folder, String ending) throws IOException {
    try (Stream<Path> all = Files.walk(folder)) {
      return all.filter(Files::isRegularFile)
          .filter(path -> path.toString().endsWith(ending))
          .sorted()
          .toList();
    }
  }

  static long sizeOf(Path folder) throws IOException {
    return files(folder, "").stream().mapToLong(path -> path.toFile().length()).sum();
  }

  static LocalStorage local(Store owner) {
    return (LocalStorage) owner.storage;
  }
}
