package dev.thunkgraph.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/** Times contenders in turns, so that a drift in the machine's speed hits all of them alike. */
final class Rounds {
  /**
   * The command as it is installed. A checkout's own would search all sources for changes at each
   * call.
   */
  static final String THUNK =
      Path.of("distribution/target/thunk/bin/thunk").toAbsolutePath().toString();

  /** One round of one contender. */
  interface Work {
    void run(int round) throws Exception;
  }

  private Rounds() {}

  /** The median nanoseconds of each contender, after {@code warmUps} rounds that do not count. */
  static double[] medians(int warmUps, int rounds, Work... contenders) throws Exception {
    double[][] nanos = new double[contenders.length][warmUps + rounds];
    for (int round = 0; round < warmUps + rounds; round++) {
      for (int i = 0; i < contenders.length; i++) {
        long start = System.nanoTime();
        contenders[i].run(round);
        nanos[i][round] = System.nanoTime() - start;
      }
    }
    return Arrays.stream(nanos)
        .mapToDouble(all -> median(Arrays.copyOfRange(all, warmUps, all.length)))
        .toArray();
  }

  static double median(double[] samples) {
    return Arrays.stream(samples).sorted().toArray()[samples.length / 2];
  }

  /** The bytes of all that is in a folder. */
  static long sizeOf(Path folder) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      return files.mapToLong(file -> file.toFile().length()).sum();
    }
  }

  /** Keeps a core busy. */
  static void spin(long nanos) {
    for (long start = System.nanoTime(); System.nanoTime() - start < nanos; ) {
      Thread.onSpinWait();
    }
  }

  static void check(long actual, long expected) {
    if (actual != expected) {
      throw new IllegalStateException("got " + actual + " in place of " + expected);
    }
  }

  /** The command that runs a class of this module in a new JVM like this one. */
  static List<String> java(Class<?> main, List<String> options) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.add("--enable-native-access=ALL-UNNAMED");
    command.addAll(options);
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    return command;
  }

  /** What a command prints. */
  static String output(String... command) throws IOException, InterruptedException {
    Process process =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    check(process.waitFor(), 0);
    return output;
  }

  /** Compiles in this JVM, with no annotation processors. */
  static void compile(String... arguments) {
    String[] all =
        Stream.concat(Stream.of("-proc:none"), Stream.of(arguments)).toArray(String[]::new);
    check(ToolProvider.getSystemJavaCompiler().run(null, null, null, all), 0);
  }
}
