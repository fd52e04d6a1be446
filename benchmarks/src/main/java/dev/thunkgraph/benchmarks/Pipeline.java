package dev.thunkgraph.benchmarks;

import static java.util.stream.Collectors.joining;

import dev.thunkgraph.reactors.Context;
import dev.thunkgraph.reactors.Port;
import dev.thunkgraph.reactors.PortEvent;
import dev.thunkgraph.reactors.State;
import dev.thunkgraph.reactors.json.ProgramFile;
import dev.thunkgraph.strategies.Engine;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * A reactor program to time starts with, in JSON and in Lingua Franca. Each stage has a class of
 * its own, and adds 1 to a number that passes through once.
 */
record Pipeline(int stages) {
  /** A tiny one, a usual one and ten times that. */
  static final List<Pipeline> SIZES = List.of(new Pipeline(1), new Pipeline(50), new Pipeline(500));

  /** The members of a stage in Lingua Franca, for a type and an expression to send. */
  static final String STAGE =
      "input in: %s output out: %1$s state count: int reaction(in) -> out {= count++; out.set(%s); =}";

  /**
   * Each line has its index for the first argument of the template, and the next for the second.
   */
  static String lines(int count, String template, String separator) {
    return IntStream.range(0, count)
        .mapToObj(i -> String.format(Locale.ROOT, template, i, i + 1))
        .collect(joining(separator + "\n", "", "\n"));
  }

  String linguaFranca() {
    String members = String.format(Locale.ROOT, STAGE, "int", "in.get() + count");
    return "target Java { fast: true }\n"
        + lines(stages, "reactor Stage%d { " + members + " }", "")
        + "main reactor {\n"
        + lines(stages, "s%d = new Stage%1$d()", "")
        + lines(stages - 1, "s%d.out -> s%d.in", "")
        + ("output out: int s" + (stages - 1) + ".out -> out\n")
        + "reaction(startup) -> s0.in {= s0.in.set(0); =} }\n";
  }

  String json() {
    String stage =
        """
        "Stage%d": {"inputs": {"in": "int"}, "outputs": {"out": "int"},
          "state": {"count": {"type": "int", "initial": 0}},
          "reactions": [{"triggers": "in", "effects": "out", "body": "HERE#pass", "with": ["in", "out", "count"]}]},""";
    return String.format(
            Locale.ROOT,
            """
        {"main": "Main", "fast": true, "reactors": {
        %s"Main": {"outputs": {"out": "int"}, "children": {%s},
          "connections": [%s{"from": "s%d.out", "to": "out"}],
          "reactions": [{"triggers": "startup", "effects": "s0.in", "body": "HERE#feed", "with": "s0.in"}]}}}
        """,
            lines(stages, stage, ""),
            lines(stages, "\"s%d\": \"Stage%1$d\"", ","),
            lines(stages - 1, "{\"from\": \"s%d.out\", \"to\": \"s%d.in\"},", ""),
            stages - 1)
        .replace("HERE", Pipeline.class.getName());
  }

  static void feed(Context r, Port<Integer> first) {
    r.set(first, 0);
  }

  static void pass(Context r, Port<Integer> in, Port<Integer> out, State<Integer> count) {
    r.set(count, r.get(count) + 1);
    r.set(out, r.get(in) + r.get(count));
  }

  /** Checks and runs it in this JVM. */
  void run(ProgramFile file, Engine engine) {
    List<PortEvent> outputs = new ArrayList<>();
    file.configure(file.program(Map.of()).on(engine)).onOutput(outputs::add).run();
    Rounds.check((Integer) outputs.get(0).value(), stages);
  }

  /** Runs it as a process, which ends with a checkpoint. */
  void run(Path file, Path store, String... options) throws IOException, InterruptedException {
    String printed = thunk("run", file, store, options);
    if (!printed.contains("out = " + stages + "\n") || !printed.contains("; checkpoint ")) {
      throw new IllegalStateException(printed);
    }
  }

  /** What a subcommand of {@code thunk reactor} prints on both streams. */
  static String thunk(String verb, Path file, Path store, String... options)
      throws IOException, InterruptedException {
    List<String> command =
        new ArrayList<>(List.of("sh", "-c", "exec \"$0\" \"$@\" 2>&1", Rounds.THUNK));
    command.addAll(List.of("reactor", verb, file.toString(), "--store", store.toString()));
    command.addAll(List.of(options));
    return Rounds.output(command.toArray(String[]::new));
  }

  @Override
  public String toString() {
    return stages + (stages == 1 ? " stage" : " stages");
  }
}
