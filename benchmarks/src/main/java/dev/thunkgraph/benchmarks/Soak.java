package dev.thunkgraph.benchmarks;

import dev.thunkgraph.store.files.Removal;
import dev.thunkgraph.strategies.Engine;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryUsage;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * Keeps one engine with a size cap under {@link ChangingWork}, and prints what the process takes as
 * time goes by. It fails if anything is clearly higher in the last third than in the middle one.
 *
 * <p>Arguments, all optional: the seconds (900), the share of one core to use (1), and the cap in
 * MiB (32). It needs Linux. Start it with {@code -Xms128m -Xmx128m -XX:+AlwaysPreTouch}, so that
 * what is resident beyond the heap is native memory.
 */
public final class Soak {
  private static final int SAMPLES = 30;
  private static final List<String> NAMES =
      List.of("heap MiB", "native MiB", "threads", "open files", "disk MiB");

  /** What each measure may rise by, on top of a tenth. */
  private static final List<Integer> SLACK = List.of(2, 2, 4, 12, 4);

  private Soak() {}

  public static void main(String[] arguments) throws IOException, InterruptedException {
    long seconds = arguments.length > 0 ? Long.parseLong(arguments[0]) : 900;
    double share = arguments.length > 1 ? Double.parseDouble(arguments[1]) : 1;
    long cap = (arguments.length > 2 ? Long.parseLong(arguments[2]) : 32) << 20;
    Path folder = Files.createTempDirectory("soak");
    List<double[]> samples = new ArrayList<>();
    System.out.println("seconds   executed  " + String.join("  ", NAMES));
    try (Engine engine = Engine.builder().store(folder.resolve("store")).maxSize(cap).build()) {
      ChangingWork work =
          new ChangingWork(engine, Files.createDirectory(folder.resolve("sources")));
      long start = System.nanoTime();
      long largest = 0;
      for (long round = 1; samples.size() < SAMPLES; round++) {
        work.run(round);
        largest = Math.max(largest, engine.store().upkeep().size());
        Duration cpu = ProcessHandle.current().info().totalCpuDuration().orElseThrow();
        TimeUnit.NANOSECONDS.sleep(
            (long) ((double) cpu.toNanos() / share) - (System.nanoTime() - start));
        long elapsed = TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - start);
        if (elapsed * SAMPLES >= seconds * (samples.size() + 1)) {
          double[] sample = measure(largest);
          samples.add(sample);
          largest = 0;
          System.out.printf(
              Locale.ROOT,
              "%7d %10d %9.1f %11.1f %8.0f %11.0f %9.1f%n",
              elapsed,
              engine.stats().executed(),
              sample[0],
              sample[1],
              sample[2],
              sample[3],
              sample[4]);
        }
      }
    } finally {
      Removal.delete(folder);
    }
    judge(samples);
  }

  /** The disk is given by the most that the store took since the last sample. */
  private static double[] measure(long disk) throws IOException {
    System.gc();
    MemoryUsage heap = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage();
    return new double[] {
      mebibytes(heap.getUsed()),
      mebibytes((status("VmRSS") << 10) - heap.getCommitted()),
      (double) status("Threads"),
      Objects.requireNonNull(new File("/proc/self/fd").list()).length,
      mebibytes(disk)
    };
  }

  private static void judge(List<double[]> samples) {
    List<String> growing = new ArrayList<>();
    for (int measure = 0; measure < NAMES.size(); measure++) {
      double middle = mean(samples.subList(SAMPLES / 3, 2 * SAMPLES / 3), measure);
      double last = mean(samples.subList(2 * SAMPLES / 3, SAMPLES), measure);
      System.out.printf(
          Locale.ROOT,
          "%s: %.1f in the middle third, %.1f in the last%n",
          NAMES.get(measure),
          middle,
          last);
      if (last > 1.1 * middle + SLACK.get(measure)) {
        growing.add(NAMES.get(measure));
      }
    }
    if (!growing.isEmpty()) {
      throw new IllegalStateException("these keep growing: " + growing);
    }
  }

  private static double mean(List<double[]> samples, int measure) {
    return samples.stream().mapToDouble(sample -> sample[measure]).average().orElseThrow();
  }

  private static long status(String name) throws IOException {
    try (Stream<String> lines = Files.lines(Path.of("/proc/self/status"))) {
      return Long.parseLong(
          lines
              .filter(line -> line.startsWith(name + ":"))
              .findFirst()
              .orElseThrow()
              .replaceAll("\\D", ""));
    }
  }

  private static double mebibytes(long bytes) {
    return (double) bytes / (1 << 20);
  }
}
