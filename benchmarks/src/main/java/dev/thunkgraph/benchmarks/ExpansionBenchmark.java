package dev.thunkgraph.benchmarks;

import dev.thunkgraph.store.files.Removal;
import dev.thunkgraph.strategies.Engine;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A root that expands to a large graph, in a new JVM: on an empty store, and then again. */
final class ExpansionBenchmark {
  private ExpansionBenchmark() {}

  static void print() throws Exception {
    Path store = Files.createTempDirectory("thunkgraph-benchmark");
    for (String run : List.of("cold", "warm")) {
      List<String> command = Rounds.java(ExpansionBenchmark.class, List.of());
      command.addAll(List.of(store.toString(), run));
      Rounds.check(new ProcessBuilder(command).inheritIO().start().waitFor(), 0);
    }
    Removal.delete(store);
  }

  public static void main(String[] args) {
    long start = System.nanoTime();
    try (Engine engine = Engine.open(Path.of(args[0]))) {
      engine.force(Sums.EXPAND.call(Shape.WAVEFRONT));
      String what = "a root that expands to the wavefront, in a new JVM, " + args[1];
      Row.print(what, Figure.nanos((double) (System.nanoTime() - start)));
      long lookups = engine.stats().lookups();
      Row.print(what, Figure.count(lookups, lookups == 1 ? "look-up" : "look-ups"));
    }
  }
}
