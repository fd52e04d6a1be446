package dev.thunkgraph.benchmarks;

import dev.thunkgraph.reactors.Program;
import dev.thunkgraph.reactors.lf.LfProgram;
import dev.thunkgraph.store.files.Removal;
import dev.thunkgraph.strategies.Engine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * Times {@code .lf} programs: ping-pong beside the Java API, and builds and starts of a {@link
 * Pipeline}. With an argument, it is one JVM of the ping-pong.
 */
public final class LinguaFrancaBenchmark {
  private static final long ROUNDS = 2_000_000;
  private static final int FORKS = 3;
  private static final String JAVA_API = "java";

  /** {@link ReactorPrograms#pingPong} in Lingua Franca. */
  private static final String RALLY =
      """
      target Java
      reactor Ping(rounds: long) {
        input echo: long
        output send: long
        state left: long = rounds
        logical action serve
        reaction(startup, serve) -> send {= send.set(left--); =}
        reaction(echo) -> serve {= if (left > 0) serve.schedule(Duration.ZERO); else requestStop(); =}
      }
      reactor Pong {
        input in: long
        output out: long
        reaction(in) -> out {= out.set(in.get()); =}
      }
      main reactor(rounds: long = 10) {
        ping = new Ping(rounds = rounds)
        pong = new Pong()
        ping.send, pong.out -> pong.in, ping.echo
      }""";

  private final Path folder;

  private LinguaFrancaBenchmark(Path folder) {
    this.folder = folder;
  }

  public static void main(String[] arguments) throws Exception {
    if (arguments.length > 0) {
      System.out.println(timeRally(arguments[0]));
      return;
    }
    Path folder = Files.createTempDirectory("lingua-franca");
    try {
      LinguaFrancaBenchmark benchmark = new LinguaFrancaBenchmark(folder);
      benchmark.compareRallies();
      // The launcher's first start builds the project and its archive of classes.
      Pipeline.thunk("run", benchmark.write("Rally.lf", RALLY), folder.resolve("first"));
      for (Pipeline pipeline : Pipeline.SIZES) {
        benchmark.timeProcesses(pipeline);
      }
      benchmark.timeSpecialisations();
      benchmark.timeLibrary();
    } finally {
      Removal.delete(folder);
    }
  }

  /** The median nanoseconds of a round, in this JVM, for an object or for the Java API. */
  private static double timeRally(String source) throws Exception {
    try (Engine engine = Engine.inMemory()) {
      Program program =
          source.equals(JAVA_API)
              ? Program.of(new ReactorPrograms().pingPong(ROUNDS))
              : LfProgram.compile(engine, Path.of(source), List.of())
                  .load()
                  .program(Map.of("rounds", ROUNDS));
      return Rounds.medians(
              3, 7, round -> Rounds.check(program.on(engine).fast().run().microstep(), ROUNDS))[0]
          / ROUNDS;
    }
  }

  private void compareRallies() throws Exception {
    Path object = folder.resolve("rally.jar");
    try (Engine engine = Engine.inMemory()) {
      Files.write(
          object, LfProgram.compile(engine, write("Rally.lf", RALLY), List.of()).toObject());
    }
    List<String> sources = List.of(object.toString(), JAVA_API);
    double[][] nanos = new double[sources.size()][FORKS];
    for (int fork = 0; fork < FORKS; fork++) {
      for (int i = 0; i < sources.size(); i++) {
        List<String> command = Rounds.java(getClass(), List.of("-XX:+UseSerialGC"));
        command.add(sources.get(i));
        nanos[i][fork] = Double.parseDouble(Rounds.output(command.toArray(String[]::new)));
      }
    }
    Row.cost(
            "a round of ping-pong",
            Figure.nanos(Rounds.median(nanos[0])),
            "the Java API",
            Figure.nanos(Rounds.median(nanos[1])))
        .printWithTarget(1.2);
  }

  private Path write(String name, String text) throws IOException {
    return Files.writeString(folder.resolve(name), text);
  }

  /** The same program, but with its first body spelt in a way of its own for each round. */
  private static String edited(String text, int round) {
    return text.replaceFirst("count\\+\\+", "count += 1 + 0 * " + round);
  }

  private void timeProcesses(Pipeline pipeline) throws Exception {
    String text = pipeline.linguaFranca();
    Path file = write("Pipeline.lf", text);
    String store = pipeline + " ";
    String[] javac = javacFor(pipeline);
    double[] first =
        Rounds.medians(
            0,
            3,
            round -> pipeline.run(file, folder.resolve(store + round)),
            round -> Rounds.output(javac));
    Path kept = folder.resolve(store + 0);
    double[] unchanged =
        Rounds.medians(
            0, 5, round -> pipeline.run(file, kept), round -> ReactorStartBenchmark.runEmptyMain());
    double edit =
        Rounds.medians(
            0, 3, round -> pipeline.run(write("Pipeline.lf", edited(text, round)), kept))[0];
    String what = "`thunk reactor run` on " + pipeline;
    Figure floor = Figure.nanos(first[1]);
    Row.cost(what + ", into a new store", Figure.nanos(first[0]), "javac on as many bodies", floor)
        .print();
    Row.cost(what + ", one body edited", Figure.nanos(edit), "javac on as many bodies", floor)
        .print();
    Row.cost(
            what + ", unchanged",
            Figure.nanos(unchanged[0]),
            "an empty `main`",
            Figure.nanos(unchanged[1]))
        .printWithTarget(15);
  }

  /** The command that compiles a plain class with one method for each stage. */
  private String[] javacFor(Pipeline pipeline) throws IOException {
    String stage = "class Stage%d { int count; int run(int in) { count++; return in + count; } }";
    return new String[] {
      Path.of(System.getProperty("java.home"), "bin", "javac").toString(),
      "-proc:none",
      "-cp",
      folder.toString(),
      write("Stages.java", Pipeline.lines(pipeline.stages(), stage, "")).toString()
    };
  }

  private void timeSpecialisations() throws Exception {
    Path file =
        write(
            "Generic.lf",
            ("target Java preamble {="
                    + Pipeline.lines(1000, "record R%d(int value) {}", "")
                    + "=}")
                + ("reactor Stage<T> {"
                    + String.format(Locale.ROOT, Pipeline.STAGE, "T", "in.get()")
                    + "}")
                + ("main reactor {" + Pipeline.lines(1000, "s%d = new Stage<R%1$d>()", "") + "}"));
    List<String> printed = new ArrayList<>();
    double nanos =
        Rounds.medians(
            0, 1, round -> printed.add(Pipeline.thunk("compile", file, folder.resolve("generic"))))[
            0];
    if (!printed.get(0).contains("1000 bodies: 1 distinct, 1 compiled")) {
      throw new IllegalStateException(printed.get(0));
    }
    Row.print(
        "`thunk reactor compile` on 1,000 records and as many specialisations of one body",
        Figure.nanos(nanos));
  }

  private void timeLibrary() throws Exception {
    try (Engine engine = Engine.open(folder.resolve("library"))) {
      for (Pipeline pipeline : Pipeline.SIZES) {
        String text = pipeline.linguaFranca();
        Rounds.Work edit =
            round -> run(pipeline, write("Pipeline.lf", edited(text, round)), engine);
        Rounds.Work unchanged = round -> run(pipeline, folder.resolve("Pipeline.lf"), engine);
        double[] nanos = Rounds.medians(3, 5, edit, unchanged);
        String what = "compile, check and run " + pipeline + " in the library";
        Row.print(what + ", one body edited", Figure.nanos(nanos[0]));
        Row.print(what + ", unchanged", Figure.nanos(nanos[1]));
      }
    }
  }

  private static void run(Pipeline pipeline, Path file, Engine engine) throws IOException {
    pipeline.run(LfProgram.compile(engine, file, List.of()).load(), engine);
  }
}
