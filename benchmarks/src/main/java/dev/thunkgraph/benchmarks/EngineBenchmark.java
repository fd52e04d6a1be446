package dev.thunkgraph.benchmarks;

import java.util.List;

/**
 * The engine beside Skyframe. The arguments are words that pick parts, shapes and contenders, as in
 * {@code cold tree onDisk}; with none, everything runs.
 */
public final class EngineBenchmark {
  /** In the order in which they run. The heap is measured before Skyframe leaves a graph in it. */
  enum Part {
    COLD,
    UNTUNED,
    MEMORY,
    CHANGE,
    FAN,
    WARM,
    OWNER
  }

  private EngineBenchmark() {}

  public static void main(String[] args) throws Exception {
    Selection selection = new Selection(List.of(args));
    if (!selection.isValid()) {
      System.err.println(Selection.usage());
      System.exit(2);
    }
    try (ColdBenchmark cold = new ColdBenchmark(selection)) {
      for (Part part : selection.parts()) {
        switch (part) {
          case COLD -> cold.printWithTargets();
          case UNTUNED -> cold.printUntuned();
          case MEMORY -> HeapBenchmark.print(selection.among(Shape.CLASSIC));
          case CHANGE -> {
            ChangeBenchmark.printTree(1);
            ChangeBenchmark.printTree(4);
          }
          case FAN -> ChangeBenchmark.printFan();
          case WARM -> ExpansionBenchmark.print();
          case OWNER -> OwnerBenchmark.print(selection.among(Shape.TARGETED));
        }
      }
    }
  }
}
