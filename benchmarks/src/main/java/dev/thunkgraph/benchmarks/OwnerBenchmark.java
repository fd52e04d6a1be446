package dev.thunkgraph.benchmarks;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.openjdk.jmh.runner.RunnerException;

/**
 * What the one thread that owns the graph spends on a thunk, which bounds the cores it can feed.
 */
final class OwnerBenchmark {
  private record Result(Shape shape, Figure time) {}

  private OwnerBenchmark() {}

  static void print(List<Shape> shapes) throws RunnerException {
    List<Result> results = new ArrayList<>();
    for (Shape shape : shapes) {
      Figure time = new Trial("byHand", shape).perTask();
      Row.print("the owner's time for a thunk of the " + shape.title(), time);
      results.add(new Result(shape, time));
    }
    results.stream()
        .max(Comparator.comparingDouble(result -> result.time.amount()))
        .ifPresent(OwnerBenchmark::printSlowest);
  }

  private static void printSlowest(Result slowest) {
    Row.printWithLimit(
        "the owner's time for a thunk of the slowest shape: the " + slowest.shape.title(),
        slowest.time,
        Figure.nanos(300));
    for (int micros : List.of(10, 100)) {
      Row.print(
          "a model, not measured: what that owner feeds with tasks of " + micros + " µs",
          Figure.count((long) (micros * 1000 / slowest.time.amount()), "cores"));
    }
  }
}
