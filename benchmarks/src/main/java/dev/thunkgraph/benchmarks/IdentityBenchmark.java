package dev.thunkgraph.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thunkgraph.store.files.Removal;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What the identities of examples/site cost in a new JVM. It runs from the project's root. */
public final class IdentityBenchmark {
  private static final int ROUNDS = 9;

  private static final String TIMING =
      """
      package example;

      import dev.thunkgraph.hashing.identity.Fingerprints;
      import dev.thunkgraph.strategies.Engine;
      import java.nio.file.Path;
      import java.util.List;

      class Timing {
        public static void main(String[] args) {
          long began = System.nanoTime();
          var operators = List.of(Site.SETTINGS, Site.PARSE, Site.RENDER);
          long setUp = System.nanoTime() - began;
          try (Engine engine = Engine.open(Path.of(args[0]))) {
            began = System.nanoTime();
            for (var operator : operators) {
              operator.fingerprint();
            }
            for (Class<?> type : Site.class.getDeclaredClasses()) {
              Fingerprints.ofClass(type);
            }
            System.out.print((System.nanoTime() - began) + " " + setUp);
          }
        }
      }
      """;

  private IdentityBenchmark() {}

  public static void main(String[] args) throws Exception {
    Path folder = Files.createTempDirectory("thunkgraph-benchmark");
    Path classes = Files.createDirectory(folder.resolve("classes"));
    // The example's own class path has none of the cluster's or the benchmarks' jars.
    String classPath =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
            .filter(
                entry ->
                    !entry.matches(
                        "(?i).*(ignite|javaparser|jmh|antlr|cluster|reactors|commands|benchmarks).*"))
            .collect(Collectors.joining(File.pathSeparator, classes + File.pathSeparator, ""));
    String timing = Files.writeString(folder.resolve("Timing.java"), TIMING).toString();
    String site = "examples/site/src/main/java/example/Site.java";
    Rounds.compile("-cp", classPath, "-d", classes.toString(), site, timing);

    for (boolean isNew : List.of(true, false)) {
      double[] identities = new double[ROUNDS];
      double[] setUps = new double[ROUNDS];
      for (int round = 0; round < ROUNDS; round++) {
        String[] nanos = time(classPath, folder.resolve("store" + (isNew ? round : 0)));
        identities[round] = Double.parseDouble(nanos[0]);
        setUps[round] = Double.parseDouble(nanos[1]);
      }
      Arrays.sort(identities);
      Arrays.sort(setUps);
      Row.cost(
              "the identities of the site generator, "
                  + (isNew ? "a new store" : "a store that has seen its jars"),
              Figure.nanos(identities[ROUNDS / 2]),
              "setting up its libraries",
              Figure.nanos(setUps[ROUNDS / 2]))
          .print();
    }
    Removal.delete(folder);
  }

  private static String[] time(String classPath, Path store) throws IOException {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    Process process =
        new ProcessBuilder(
                java,
                "--enable-native-access=ALL-UNNAMED",
                "-cp",
                classPath,
                "example.Timing",
                store.toString())
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    return new String(process.getInputStream().readAllBytes(), UTF_8).split(" ", -1);
  }
}
