package dev.thunkgraph.benchmarks;

import dev.thunkgraph.reactors.json.ProgramFile;
import dev.thunkgraph.store.files.Removal;
import dev.thunkgraph.strategies.Engine;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Reads, checks and runs a {@link Pipeline} in JSON: in a warm JVM, and as {@code bin/thunk}. */
public final class ReactorStartBenchmark {
  /** The folder of this module's classes. */
  private static final String CLASSES =
      System.getProperty("java.class.path").split(File.pathSeparator, -1)[0];

  private ReactorStartBenchmark() {}

  static void runEmptyMain() throws IOException, InterruptedException {
    Rounds.output(
        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
        "-cp",
        CLASSES,
        InspectionBenchmark.Empty.class.getName());
  }

  public static void main(String[] arguments) throws Exception {
    Path folder = Files.createTempDirectory("reactors");
    try (Engine engine = Engine.open(folder.resolve("library"))) {
      for (Pipeline pipeline : Pipeline.SIZES) {
        Path file = Files.writeString(folder.resolve("pipeline.json"), pipeline.json());
        double library =
            Rounds.medians(
                20, 21, round -> pipeline.run(ProgramFile.read(file, List.of()), engine))[0];
        Row.print(
            "read, check and run " + pipeline + " in JSON, in the library", Figure.nanos(library));
        double[] process =
            Rounds.medians(
                1,
                5,
                round -> pipeline.run(file, folder.resolve("store"), "--class-path", CLASSES),
                round -> runEmptyMain());
        Row.cost(
                "`thunk reactor run` on " + pipeline + " in JSON",
                Figure.nanos(process[0]),
                "an empty `main`",
                Figure.nanos(process[1]))
            .print();
      }
    } finally {
      Removal.delete(folder);
    }
  }
}
