package dev.thunkgraph.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator3;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.graph.history.Address;
import dev.thunkgraph.graph.history.History;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.store.Store;
import dev.thunkgraph.store.files.Removal;
import dev.thunkgraph.strategies.Engine;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Times the inspecting subcommands of {@code bin/thunk} as whole processes in a 512 MB heap: {@code
 * show} beside an empty Java {@code main}, and the others beside the run that they are about.
 *
 * <p>The large store takes minutes to fill, so it is kept. The argument {@code fill} only fills it,
 * and a number divides every size, for a trial.
 */
public final class InspectionBenchmark {
  private static final int BLOBS = 10_000_000;
  private static final int THUNKS = 1_000_000;
  private static final int SHOW_ROUNDS = 9;

  /** A question is asked three times if it takes less than this, and else once. */
  private static final double REPEATED_NANOS = 0.8e9;

  private static final String JAVA =
      Path.of(System.getProperty("java.home"), "bin", "java").toString();

  private final Path store;
  private String printed = "";

  private InspectionBenchmark(Path store) {
    this.store = store;
  }

  /** What {@code show} is compared with. */
  public static final class Empty {
    private Empty() {}

    public static void main(String[] arguments) {}
  }

  public static void main(String[] arguments) throws IOException, InterruptedException {
    switch (arguments.length == 0 ? "1" : arguments[0]) {
      case "fill" -> largeStore(1);
      case "run" ->
          run(
              Path.of(arguments[1]),
              arguments[2],
              Integer.parseInt(arguments[3]),
              arguments[4],
              Long.parseLong(arguments[5]));
      default -> measure(arguments.length == 0 ? 1 : Integer.parseInt(arguments[0]));
    }
  }

  private static void measure(int divisor) throws IOException, InterruptedException {
    int thunks = THUNKS / divisor;
    Path folder = Files.createTempDirectory("inspection");
    try {
      InspectionBenchmark tiny = new InspectionBenchmark(folder.resolve("tiny"));
      tiny.time(List.of(Rounds.THUNK, "--version"));
      run(tiny.store, "tree", 100, "1", 1);
      tiny.timeShortRun();
      new InspectionBenchmark(largeStore(divisor)).timeShow(thunks);
      new InspectionBenchmark(folder.resolve("usual")).timeQuestions("tree", thunks / 10, false);
      for (String shape : List.of("tree", "chain", "wavefront")) {
        new InspectionBenchmark(folder.resolve(shape))
            .timeQuestions(shape, thunks, shape.equals("tree"));
        Removal.delete(folder.resolve(shape));
      }
    } finally {
      Removal.delete(folder);
    }
  }

  /** Its blobs, then a long run, and then a run that has only one of that one's names. */
  private static Path largeStore(int divisor) throws IOException {
    Path folder = Path.of("benchmarks/target/inspection-" + BLOBS / divisor).toAbsolutePath();
    if (!Files.exists(folder)) {
      System.err.println("filling " + folder);
      Path filling = Path.of(folder + ".filling");
      Removal.discard(filling);
      try (Store store = Store.open(filling)) {
        for (long i = 0; i < BLOBS / divisor; i++) {
          store.contents().put(ByteBuffer.allocate(Long.BYTES).putLong(i).array());
        }
      }
      run(filling, "wavefront", THUNKS / divisor, "1", 1);
      run(filling, "wavefront", THUNKS / divisor, "1", 1);
      Files.move(filling, folder);
    }
    return folder;
  }

  /** Forces a graph whose first leaf has the value {@code seed}. */
  private static void run(Path store, String shape, int thunks, String version, long seed) {
    Operator3<Integer, Long, Long, Long> add =
        Operator.of("add", (Integer index, Long a, Long b) -> 31 * a + b + index).version(version);
    int width =
        switch (shape) {
          case "chain" -> 1;
          case "wavefront" -> 1000;
          case "tree" -> thunks / 2;
          default -> throw new IllegalArgumentException(shape + " is not chain, wavefront or tree");
        };
    try (Engine engine = Engine.builder().store(store).threads(2).build()) {
      List<Thunk<Long>> made = new ArrayList<>(thunks);
      Thunk<Long> one = Thunk.value(1L);
      for (int i = 0; i < thunks - (shape.equals("tree") ? 1 : 0); i++) {
        Thunk<Long> first = i == 0 ? Thunk.value(seed) : one;
        Thunk<Long> second = one;
        if (!shape.equals("tree")) {
          first = i < width ? first : made.get(i - width);
          second = i % width == 0 ? one : made.get(i - 1);
        } else if (i >= width) {
          first = made.get(2 * (i - width));
          second = made.get(2 * (i - width) + 1);
        }
        Thunk<Long> sum = add.apply(Thunk.value(i), first, second);
        made.add(i == thunks / 3 ? sum.named("inner") : sum);
      }
      engine.force(made.get(made.size() - 1).named("top"));
    }
  }

  private void timeShortRun() throws IOException, InterruptedException {
    Map<String, List<String>> commands = new LinkedHashMap<>();
    for (String question : List.of("log", "show", "why", "graph", "trace", "stats")) {
      commands.put("`" + question + "` of a run of 99 thunks", thunk(question));
    }
    besideAnEmptyMain(commands, 5).forEach(Row::print);
  }

  private void timeShow(int thunks) throws IOException, InterruptedException {
    Map<String, List<String>> commands = new LinkedHashMap<>();
    String what = "large store: `show` of ";
    try (Store opened = Store.openReadOnly(store)) {
      Address middle = new Address(1, thunks / 2);
      Hash key = new History(opened).computation(middle, 0).summary().key().orElseThrow();
      Hash blob = opened.catalog().blobs("", 1).get(0).hash();
      commands.put(what + "a blob", thunk("show", blob.abbreviated()));
      commands.put(what + "a thunk, by hash", thunk("show", key.abbreviated()));
      commands.put(what + "a computation, by id", thunk("show", middle.toString()));
      commands.put(what + "a label of the long run", thunk("show", "1:top"));
      commands.put(what + "a label beneath a cached part", thunk("show", "inner"));
      commands.put(what + "the long run", thunk("show", "1"));
    }
    besideAnEmptyMain(commands, SHOW_ROUNDS).forEach(row -> row.printWithTarget(8));
    String printedForm = "add(" + (thunks / 2 + 1) + ", _, _)";
    besideAnEmptyMain(Map.of(what + "a thunk as it prints", thunk("show", printedForm)), 3)
        .forEach(row -> row.printWithTarget(8));
  }

  private List<Row> besideAnEmptyMain(Map<String, List<String>> commands, int rounds)
      throws IOException, InterruptedException {
    String classes = System.getProperty("java.class.path").split(File.pathSeparator, -1)[0];
    double[] empty = new double[rounds * commands.size()];
    Map<String, double[]> times = new LinkedHashMap<>();
    for (int round = 0, turn = 0; round < rounds; round++) {
      for (Map.Entry<String, List<String>> command : commands.entrySet()) {
        empty[turn++] = time(List.of(JAVA, "-cp", classes, Empty.class.getName()));
        times.computeIfAbsent(command.getKey(), unused -> new double[rounds])[round] =
            time(command.getValue());
      }
    }
    Figure floor = Figure.nanos(Rounds.median(empty));
    List<Row> rows = new ArrayList<>();
    times.forEach(
        (what, each) ->
            rows.add(Row.cost(what, Figure.nanos(Rounds.median(each)), "an empty `main`", floor)));
    return rows;
  }

  private void timeQuestions(String shape, int thunks, boolean all)
      throws IOException, InterruptedException {
    String graph = String.format(Locale.ROOT, "%s of %,d, ", shape, thunks);
    Asked first = timeRun(graph + "first run", shape, thunks, "1", 1);
    first.ask("is new", "why").printWithTarget(1);
    first.ask("add x ", "graph").printWithTarget(1);
    if (all) {
      first.ask("critical path", "trace").print();
      first.ask("hit rate", "stats").print();
    }
    Asked again = timeRun(graph + "operator changed", shape, thunks, "2", 1);
    again.ask("version changed", "why").printWithTarget(1);
    if (all) {
      again.ask("changed", "diff").print();
    }
    Asked edited = timeRun(graph + "first leaf changed", shape, thunks, "2", 2);
    edited.ask("argument 2 changed: 1 -> 2", "why", "top").printWithTarget(1);
    edited.ask("executed", "graph").printWithTarget(1);
    if (shape.equals("tree")) {
      edited.ask("add x ", "graph", "--max-nodes", "0").printWithTarget(1);
    }
  }

  private Asked timeRun(String what, String shape, int thunks, String version, long seed)
      throws IOException, InterruptedException {
    List<String> command =
        Rounds.java(InspectionBenchmark.class, List.of("-XX:+UseParallelGC", "-Xms2g"));
    command.addAll(List.of("run", store.toString(), shape, "" + thunks, version, "" + seed));
    return new Asked(what, time(command));
  }

  /** The latest run. */
  private final class Asked {
    private final String what;
    private final double nanos;

    Asked(String what, double nanos) {
      this.what = what;
      this.nanos = nanos;
    }

    Row ask(String expected, String... arguments) throws IOException, InterruptedException {
      List<String> command = thunk(arguments);
      double own = time(command);
      if (own < REPEATED_NANOS) {
        own = Rounds.median(new double[] {own, time(command), time(command)});
      }
      if (!printed.contains(expected)) {
        throw new IllegalStateException("'" + expected + "' is not in the answer:\n" + printed);
      }
      String question = what + ": `" + String.join(" ", arguments) + "`";
      return Row.cost(question, Figure.nanos(own), "the run", Figure.nanos(nanos));
    }
  }

  private List<String> thunk(String... arguments) {
    return Stream.of(
            List.of(Rounds.THUNK), List.of(arguments), List.of("--store", store.toString()))
        .flatMap(List::stream)
        .toList();
  }

  private double time(List<String> argv) throws IOException, InterruptedException {
    ProcessBuilder builder = new ProcessBuilder(argv).redirectErrorStream(true);
    builder.environment().put("THUNK_JAVA_OPTS", "-Xmx512m");
    builder.environment().put("THUNK_SERVER", "off");
    builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
    long start = System.nanoTime();
    Process process = builder.start();
    printed = new String(process.getInputStream().readAllBytes(), UTF_8);
    if (process.waitFor() != 0) {
      throw new IllegalStateException(argv + " failed:\n" + printed);
    }
    return System.nanoTime() - start;
  }
}
