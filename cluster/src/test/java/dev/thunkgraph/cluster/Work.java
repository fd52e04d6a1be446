package dev.thunkgraph.cluster;

import dev.thunkgraph.graph.Content;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator1;
import dev.thunkgraph.graph.Operator2;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.NotInput;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/** Operators that tell where they ran, and that a test can hold up. */
final class Work {
  /** The process that ran it. The argument only keeps calls apart. */
  static final Operator1<String, Long> PID = Operator.of("pid", (String call) -> pid());

  /** Notes its process in the folder, and then waits until the folder has a file "open". */
  static final Operator1<String, Long> GATE = Operator.of("gate", Work::pass);

  /** A blob of so many random bytes. */
  static final Operator2<Long, Integer, Blob> NOISE =
      Operator.of("noise", (Long seed, Integer size) -> Content.current().put(noise(seed, size)));

  /** The process that read a blob, and the blob's size as it read it. */
  static final Operator1<Blob, List<Long>> READ =
      Operator.of(
          "read",
          (Blob blob) ->
              List.of(
                  pid(), Content.current().open(blob).transferTo(OutputStream.nullOutputStream())));

  // Operators that read the world stay at home. These fields keep theirs out of sight.
  @NotInput private static final LongSupplier OWN_PID = ProcessHandle.current()::pid;
  @NotInput private static final Operator.Function1<String, Long> WAITING = Work::waitAt;

  private Work() {}

  static long pid() {
    return OWN_PID.getAsLong();
  }

  static String unique() {
    return UUID.randomUUID().toString();
  }

  static byte[] noise(long seed, int size) {
    byte[] bytes = new byte[size];
    new SplittableRandom(seed).nextBytes(bytes);
    return bytes;
  }

  static long pass(String folder) throws Exception {
    return WAITING.apply(folder);
  }

  private static long waitAt(String folder) throws IOException, InterruptedException {
    Files.createDirectories(Path.of(folder));
    Files.createTempFile(Path.of(folder), "entered-" + pid() + "-", "");
    try {
      while (!Files.exists(Path.of(folder, "open"))
          && !Files.exists(Path.of(folder, "open-" + pid()))) {
        Thread.sleep(5);
      }
    } catch (InterruptedException e) {
      Files.writeString(Path.of(folder, "interrupted"), "");
      throw e;
    }
    return pid();
  }

  /** The process of each call that has come to a gate. */
  static List<Long> entered(Path gate) throws IOException {
    Files.createDirectories(gate);
    try (Stream<Path> files = Files.list(gate)) {
      return files
          .map(file -> file.getFileName().toString().split("-", -1))
          .filter(parts -> parts[0].equals("entered"))
          .map(parts -> Long.valueOf(parts[1]))
          .toList();
    }
  }

  static void open(Path gate) throws IOException {
    Files.writeString(Files.createDirectories(gate).resolve("open"), "");
  }
}
