package dev.thunkgraph.benchmarks;

import static dev.thunkgraph.benchmarks.Figure.nanos;

import dev.thunkgraph.store.files.Removal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Times calls of {@code bin/thunk} that the resident server answers, in turns with an empty JVM and
 * with ninja. It runs from the root of the checkout.
 */
public final class ServerBenchmark {
  private static final int WARM_UPS = 20;
  private static final int ROUNDS = 21;

  private ServerBenchmark() {}

  public static void main(String[] arguments) throws Exception {
    Path folder = Files.createTempDirectory("server");
    CommandProject one = CommandProject.copies(folder, 1).served();
    try {
      small(one);
      large(CommandProject.copies(folder, 10_000).served());
    } finally {
      one.thunk("server", "stop");
      Removal.delete(folder);
    }
  }

  private static void small(CommandProject project) throws Exception {
    project.write("Empty.java", "class Empty { public static void main(String[] a) {} }");
    Path tools = Path.of(System.getProperty("java.home"), "bin");
    project.run(List.of(tools.resolve("javac").toString(), "Empty.java"));
    List<String> emptyJvm = List.of(tools.resolve("java").toString(), "-cp", ".", "Empty");
    project.thunk(true, 1);
    double[] times =
        Rounds.medians(
            WARM_UPS,
            ROUNDS,
            round -> project.run(emptyJvm),
            round -> project.thunk(true, 0),
            round -> project.thunk("show", "1"),
            round -> project.thunk("log"),
            round -> project.thunk("why", "--run", "1"));
    List<String> names = List.of("1 command, nothing to do", "`show`", "`log`", "`why`");
    for (int i = 0; i < names.size(); i++) {
      Row.cost(names.get(i), nanos(times[i + 1]), "an empty JVM", nanos(times[0]))
          .printWithTarget(1);
    }
  }

  private static void large(CommandProject project) throws Exception {
    project.ninja(false);
    project.thunk(true, 10_000);
    double[] times =
        Rounds.medians(
            WARM_UPS, ROUNDS, round -> project.ninja(true), round -> project.thunk(true, 0));
    Row.cost("10,000 commands, nothing to do", nanos(times[1]), "ninja", nanos(times[0]))
        .printWithTarget(1);
  }
}
