package dev.thunkgraph.benchmarks;

import java.io.IOException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.openjdk.jmh.runner.RunnerException;

/** Whole shapes from nothing, beside Skyframe. */
final class ColdBenchmark implements AutoCloseable {
  /** How many times Skyframe's speed a contender must reach on each of {@link Shape#TARGETED}. */
  private static final Map<Contender, Double> TARGETS =
      new EnumMap<>(
          Map.of(
              Contender.IN_MEMORY, 5.0,
              Contender.ON_DISK, 2.0,
              Contender.FILLED_STORE, 1.2,
              Contender.ASKING, 2.0));

  private record Result(Shape shape, Contender contender, Figure own, Figure peer) {
    double ratio() {
      return peer.amount() / own.amount();
    }

    Row row() {
      return row("a task of the " + shape.title() + ", " + contender.title);
    }

    Row row(String what) {
      return Row.speed(what, own, "Skyframe", peer);
    }
  }

  private final Selection selection;
  private final Map<Shape, Figure> peers = new EnumMap<>(Shape.class);
  private final FilledStore filled = new FilledStore();

  ColdBenchmark(Selection selection) {
    this.selection = selection;
  }

  /** The rows with targets, a few without, and then each contender's lowest ratio. */
  void printWithTargets() throws IOException, RunnerException {
    Map<Contender, Result> slowest = new EnumMap<>(Contender.class);
    for (Shape shape : selection.among(Shape.TARGETED)) {
      for (Contender contender : selection.among(List.copyOf(TARGETS.keySet()))) {
        Result result = measure(shape, contender);
        result.row().printWithTarget(targetOf(contender));
        slowest.merge(contender, result, (a, b) -> a.ratio() <= b.ratio() ? a : b);
      }
    }
    print(List.of(Shape.WAVEFRONT), Contender.BOTTOM_UP);
    print(List.of(Shape.TINY_WEB), Contender.IN_MEMORY, Contender.ON_DISK);
    slowest.forEach(
        (contender, result) ->
            result
                .row("the slowest shape, " + contender.title + ": the " + result.shape.title())
                .printWithTarget(targetOf(contender)));
  }

  /**
   * Other orders of construction and other shapes, which show whether the targets were met by
   * fitting the engine to their graphs. A web has only one order, as each node needs the last.
   */
  void printUntuned() throws IOException, RunnerException {
    print(List.of(Shape.WAVEFRONT), Contender.BY_COLUMNS);
    print(List.of(Shape.SWAPPED_WAVEFRONT), Contender.IN_MEMORY);
    print(List.of(Shape.TREE), Contender.DEPTH_FIRST);
    print(
        List.of(Shape.LAYERS, Shape.BUTTERFLY),
        Contender.IN_MEMORY,
        Contender.ON_DISK,
        Contender.ASKING);
  }

  @Override
  public void close() throws IOException {
    filled.close();
  }

  private static double targetOf(Contender contender) {
    return Objects.requireNonNull(TARGETS.get(contender));
  }

  private void print(List<Shape> shapes, Contender... contenders)
      throws IOException, RunnerException {
    for (Shape shape : selection.among(shapes)) {
      for (Contender contender : selection.among(List.of(contenders))) {
        measure(shape, contender).row().print();
      }
    }
  }

  private Result measure(Shape shape, Contender contender) throws IOException, RunnerException {
    Figure peer = peers.get(shape);
    if (peer == null) {
      // Every target rests on this figure, which differs much from one JVM to the next.
      int jvms = Shape.TARGETED.contains(shape) ? 3 : 1;
      peer = new Trial("skyframe", shape).inJvms(jvms).perTask();
      peers.put(shape, peer);
    }
    Trial trial = new Trial(Selection.wordOf(contender), shape);
    if (contender == Contender.FILLED_STORE) {
      trial.set("original", filled.folder().toString());
    }
    return new Result(shape, contender, trial.perTask(), peer);
  }
}
