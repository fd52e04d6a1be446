package dev.thunkgraph.benchmarks;

import dev.thunkgraph.reactors.Program;
import dev.thunkgraph.reactors.json.ProgramFile;
import dev.thunkgraph.reactors.lf.LfProgram;
import dev.thunkgraph.store.files.Removal;
import dev.thunkgraph.strategies.Engine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * What the store gives a reactor program: a quick run after an edit, and the values at any tag of a
 * long run.
 */
public final class ReactorRecordBenchmark {
  private static final int STAGES = 20;
  private static final int TAGS = 10;

  /** Three steps each. */
  private static final int ROUNDS_OF_PING_PONG = 3_333_334;

  private ReactorRecordBenchmark() {}

  /** The arguments name the parts to run: library, command and at. The default is all. */
  public static void main(String[] names) throws Exception {
    List<String> parts =
        List.of(names.length == 0 ? new String[] {"library", "command", "at"} : names);
    Path folder = Files.createTempDirectory("reactors");
    try {
      if (parts.contains("library")) {
        editInTheLibrary(folder);
      }
      if (parts.contains("command")) {
        editWithTheCommand(folder);
      }
      if (parts.contains("at")) {
        lookBack(folder.resolve("long"));
      }
    } finally {
      Removal.delete(folder);
    }
  }

  /**
   * Each stage is a class that stirs its input into its state so many times. The last adds {@code
   * edit}.
   */
  private static Path writePipeline(Path folder, int stirs, int seed, int edit) throws IOException {
    StringBuilder source =
        new StringBuilder("target Java { fast: true, timeout: " + (TAGS - 1) + " s }\n");
    StringBuilder main = new StringBuilder();
    for (int i = 0; i < STAGES; i++) {
      source.append(
          """
          @pure reactor Stage%d {
            input in: long
            output out: long
            state sum: long = %d
            reaction(in) -> out {=
              long x = sum + in.get();
              for (int i = 0; i < %d; i++) x = (x ^ x >>> 29) * 0x9E3779B97F4A7C15L + %d;
              sum = x;
              out.set(x + %d);
            =}
          }
          """
              .formatted(i, seed, stirs, i, i == STAGES - 1 ? edit : 0));
      main.append("s%d = new Stage%d()\n".formatted(i, i))
          .append(i == 0 ? "" : "s%d.out -> s%d.in\n".formatted(i - 1, i));
    }
    source.append(
        """
        main reactor {
          output out: long
          timer t(0, 1 s)
          %s
          s%d.out -> out
          reaction(t) -> s0.in {= s0.in.set(elapsed().toSeconds()); =}
        }
        """
            .formatted(main, STAGES - 1));
    return Files.writeString(folder.resolve("Stages.lf"), source);
  }

  private static void editInTheLibrary(Path folder) throws Exception {
    int rounds = 3;
    double[][] nanos = new double[2][rounds];
    try (Engine engine = Engine.open(folder.resolve("library"))) {
      for (int round = 0; round < rounds; round++) {
        long[] last = new long[2];
        for (int edit = 0; edit < 2; edit++) {
          LfProgram compiled =
              LfProgram.compile(engine, writePipeline(folder, 5_000_000, round, edit), List.of());
          int index = edit;
          long start = System.nanoTime();
          ProgramFile loaded = compiled.load();
          loaded
              .configure(loaded.program(Map.of()).on(engine))
              .onOutput(event -> last[index] = (Long) event.value())
              .run();
          nanos[edit][round] = (double) (System.nanoTime() - start);
        }
        Rounds.check(last[1], last[0] + 1);
      }
    }
    Row.speed(
            "20 costly pure stages after an edit to the last, in the library",
            Figure.nanos(Rounds.median(nanos[1])),
            "the first run",
            Figure.nanos(Rounds.median(nanos[0])))
        .printWithTarget(10);
  }

  private static void editWithTheCommand(Path folder) throws Exception {
    double[] nanos = new double[2];
    long[] last = new long[2];
    Rounds.output(Rounds.THUNK, "--version");
    for (int edit = 0; edit < 2; edit++) {
      Path file = writePipeline(folder, 150_000_000, 0, edit);
      long start = System.nanoTime();
      String printed =
          Rounds.output(
              Rounds.THUNK,
              "reactor",
              "run",
              file.toString(),
              "--store",
              folder.resolve("command").toString());
      nanos[edit] = (double) (System.nanoTime() - start);
      last[edit] =
          Long.parseLong(
              printed
                  .lines()
                  .filter(line -> line.contains(" out = "))
                  .reduce("", (a, b) -> b)
                  .replaceFirst(".* ", ""));
    }
    Rounds.check(last[1], last[0] + 1);
    Row.speed(
            "the same by `thunk reactor run`, with stages 30 times as costly",
            Figure.nanos(nanos[1]),
            "the first run",
            Figure.nanos(nanos[0]))
        .printWithTarget(10);
  }

  private static void lookBack(Path store) throws Exception {
    try (Engine engine = Engine.open(store)) {
      Program.of(new ReactorPrograms().pingPong(ROUNDS_OF_PING_PONG)).on(engine).fast().run();
    }
    double slowest = 0;
    for (long microstep : List.of(5_000L, ROUNDS_OF_PING_PONG / 2L, ROUNDS_OF_PING_PONG - 1L)) {
      double nanos =
          Rounds.medians(
              1,
              3,
              round -> {
                String printed =
                    Rounds.output(
                        Rounds.THUNK,
                        "reactor",
                        "at",
                        "0," + microstep,
                        "--store",
                        store.toString());
                Rounds.check(
                    printed
                        .lines()
                        .filter(("  state left = " + (ROUNDS_OF_PING_PONG - microstep - 1))::equals)
                        .count(),
                    1);
              })[0];
      slowest = Math.max(slowest, nanos);
    }
    Row.printWithLimit(
        "`thunk reactor at` in a run of ten million steps",
        Figure.nanos(slowest),
        Figure.nanos(1e9));
    Row.print(
        "the record of one of those steps",
        Figure.bytes(Rounds.sizeOf(store) / (3.0 * ROUNDS_OF_PING_PONG)));
  }
}
