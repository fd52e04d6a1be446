package dev.thunkgraph.benchmarks;

import dev.thunkgraph.strategies.Engine;
import dev.thunkgraph.strategies.TaskFamily;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Task families beside Taskflow, whose headers are in the folder that {@code TASKFLOW_INCLUDE}
 * names.
 */
public final class FamilyBenchmark {
  private static final int COSTLY_TASKS = 50_000;

  private FamilyBenchmark() {}

  public static void main(String[] args) throws Exception {
    List<String[]> peer = taskflow().lines().map(line -> line.split(" ", -1)).toList();
    try (Engine one = Engine.builder().threads(1).build();
        Engine two = Engine.builder().threads(2).build()) {
      for (Shape shape : Shape.CLASSIC) {
        long[] values = new long[shape.size()];
        long answer = shape.answer(values);
        List<String[]> rounds =
            peer.stream().filter(row -> row[0].equals(shape.name())).skip(2).toList();
        rounds.forEach(row -> Rounds.check(Long.parseLong(row[3]), answer));
        double family =
            Rounds.medians(5, 9, round -> Rounds.check(sum(two, shape, values), answer))[0];
        double loop = Rounds.medians(5, 9, round -> Rounds.check(shape.answer(values), answer))[0];
        String what = "a task of the " + shape.title();
        Figure ours = Figure.nanos(family / shape.size());
        Row.speed(what, ours, "Taskflow", perTask(rounds, 1, shape)).printWithTarget(2);
        Row.speed(what, ours, "Taskflow's run alone", perTask(rounds, 2, shape)).print();
        Row.cost(what, ours, "a plain loop", Figure.nanos(loop / shape.size())).print();
      }
      double[] nanos = Rounds.medians(1, 5, round -> runCostly(one), round -> runCostly(two));
      Row.speed(
              "a task of 10 µs, on two threads",
              Figure.nanos(nanos[1] / COSTLY_TASKS),
              "one thread",
              Figure.nanos(nanos[0] / COSTLY_TASKS))
          .printWithTarget(1.8);
    }
    for (String line : Files.readAllLines(Path.of("/proc/self/status"))) {
      if (line.startsWith("VmHWM:")) {
        double bytes = 1024.0 * Long.parseLong(line.replaceAll("\\D", ""));
        Row.printWithLimit("peak memory of the process", Figure.bytes(bytes), Figure.bytes(100e6));
      }
    }
  }

  private static Figure perTask(List<String[]> rounds, int column, Shape shape) {
    double[] nanos = rounds.stream().mapToDouble(row -> Long.parseLong(row[column])).toArray();
    return Figure.nanos(Rounds.median(nanos) / shape.size());
  }

  private static long sum(Engine engine, Shape shape, long[] values) {
    Arrays.fill(values, 0, shape.size(), 0);
    long ran =
        TaskFamily.<Integer>builder("sum")
            .indegree(
                node ->
                    shape.firstInput(node) == Shape.NONE
                        ? 0
                        : shape.secondInput(node) == Shape.NONE ? 1 : 2)
            .task(node -> shape.add(node, values))
            .successors((node, fulfil) -> successors(shape, node, fulfil))
            .build()
            .run(
                engine,
                () -> IntStream.range(0, shape == Shape.TREE ? Shape.LEAVES : 1).iterator());
    Rounds.check(ran, shape.size());
    return values[shape.size() - 1];
  }

  private static void successors(Shape shape, int node, Consumer<Integer> fulfil) {
    if (shape == Shape.WAVEFRONT) {
      if (node + Shape.SIDE < shape.size()) {
        fulfil.accept(node + Shape.SIDE);
      }
      if ((node + 1) % Shape.SIDE > 0) {
        fulfil.accept(node + 1);
      }
    } else if (node + 1 < shape.size()) {
      fulfil.accept(shape == Shape.CHAIN ? node + 1 : Shape.LEAVES + node / 2);
    }
  }

  private static void runCostly(Engine engine) {
    long ran =
        TaskFamily.<Integer>builder("costly")
            .indegree(i -> 0)
            .task(i -> Rounds.spin(10_000))
            .successors((i, fulfil) -> {})
            .build()
            .run(engine, () -> IntStream.range(0, COSTLY_TASKS).iterator());
    Rounds.check(ran, COSTLY_TASKS);
  }

  private static String taskflow() throws IOException, InterruptedException {
    String include =
        Objects.requireNonNull(
            System.getenv("TASKFLOW_INCLUDE"), "set TASKFLOW_INCLUDE; see docs/performance.md");
    String driver = Files.createDirectories(Path.of("benchmarks/target/peers")) + "/taskflow";
    Rounds.output(
        "c++",
        "-std=c++20",
        "-O3",
        "-pthread",
        "-I" + include,
        "benchmarks/peers/taskflow.cpp",
        "-o",
        driver);
    return Rounds.output(driver);
  }
}
