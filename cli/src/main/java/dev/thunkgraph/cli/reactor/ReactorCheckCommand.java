package dev.thunkgraph.cli.reactor;

import dev.thunkgraph.cli.shared.ExitCode;
import dev.thunkgraph.cli.shared.JsonOutput;
import dev.thunkgraph.cli.shared.Text;
import dev.thunkgraph.cli.shared.UsageException;
import dev.thunkgraph.reactors.CausalityException;
import dev.thunkgraph.reactors.Outline;
import dev.thunkgraph.reactors.Program;
import dev.thunkgraph.reactors.ProgramException;
import dev.thunkgraph.reactors.ReactorClass;
import dev.thunkgraph.reactors.json.ProgramFile;
import dev.thunkgraph.reactors.lf.LfProgram;
import java.io.IOException;
import java.math.BigInteger;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code thunk reactor check}: checks a reactor program, and prints or draws its causality. */
@Command(
    name = "check",
    description = "Check a reactor program class by class, and print its causality interfaces.",
    footerHeading = "Examples:%n",
    footer = {
      "  thunk reactor check Ring.lf --format html > ring.html   a drawing, with any cycle in red",
      "  thunk reactor check Ring.lf --format dot | dot -Tsvg > ring.svg"
    })
final class ReactorCheckCommand extends ReactorFileCommand {
  enum Format {
    TEXT,
    DOT,
    HTML;

    @Override
    public String toString() {
      return Text.word(this);
    }
  }

  @Option(names = "--format", paramLabel = "F", description = "One of ${COMPLETION-CANDIDATES}.")
  private Format format = Format.TEXT;

  @Override
  public int run() throws IOException {
    if (json && format != Format.TEXT) {
      throw new UsageException("--json and --format " + format + " cannot both be had");
    }
    LfProgram compiled = isCompiled() ? compile("check") : null;
    ProgramFile loaded = compiled != null ? compiled.loadInterfaces() : readJson();
    Map<String, Object> arguments =
        compiled != null ? argumentsFor(loaded) : loaded.arguments(settings);
    Program program;
    try {
      program = check(compiled, loaded, arguments);
    } catch (ProgramException e) {
      reportFailure(e);
      draw(loaded, e);
      return ExitCode.FAILED;
    }
    if (format == Format.TEXT) {
      report(program, loaded.hasMain());
    }
    draw(loaded, null);
    return ExitCode.DONE;
  }

  private void draw(ProgramFile loaded, @Nullable ProgramException error) throws IOException {
    if (format == Format.TEXT) {
      return;
    }
    Set<ReactorClass> types =
        new LinkedHashSet<>(loaded.hasMain() ? List.of(loaded.main()) : List.of());
    types.addAll(loaded.classes().values());
    CausalityException cycle = error instanceof CausalityException it ? it : null;
    List<Outline> outlines = types.stream().map(type -> Outline.of(type, cycle)).toList();
    if (format == Format.DOT) {
      ReactorDiagrams.printDot(outlines, out);
    } else {
      ReactorDiagrams.printPage(
          file.toString(), outlines, error == null ? null : error.getMessage(), out);
    }
  }

  /** In the program of a library, the main reactor is only there to hold the others. */
  private void report(Program program, boolean hasMain) throws IOException {
    List<ReactorClass> types = program.classes().subList(hasMain ? 0 : 1, program.classes().size());
    Map<String, Map<String, Set<String>>> interfaces = new LinkedHashMap<>();
    for (ReactorClass type : types) {
      interfaces.put(type.name(), program.causality(type));
    }
    if (json) {
      JsonOutput.print(
          JsonOutput.object(
              "ok",
              true,
              "instances",
              hasMain ? program.instances() : 0,
              "bytes",
              hasMain ? Math.round(program.estimateBytes()) : 0,
              "pure",
              program.impurity().isEmpty(),
              "interfaces",
              interfaces,
              "portOrders",
              portOrders(program, types)),
          out);
      return;
    }
    interfaces.forEach(
        (type, outputs) ->
            outputs.forEach(
                (output, inputs) -> {
                  String on = inputs.isEmpty() ? "no input" : String.join(", ", inputs);
                  out.println(Text.clean(type + "." + output + " depends on " + on));
                }));
    String instances = program.instances().equals(BigInteger.ONE) ? " instance" : " instances";
    out.println(
        "ok: "
            + types.size()
            + (types.size() == 1 ? " class, " : " classes, ")
            + (hasMain
                ? program.instances() + instances + " at the start"
                : "and no main reactor"));
  }

  private static Map<String, Object> portOrders(Program program, List<ReactorClass> types) {
    Map<ReactorClass, Set<List<List<String>>>> all = program.portOrders();
    Map<String, Object> byName = new LinkedHashMap<>();
    types.forEach(type -> byName.put(type.name(), all.getOrDefault(type, Set.of())));
    return byName;
  }

  private void reportFailure(ProgramException error) throws IOException {
    err.println("thunk: " + error.getMessage());
    if (json) {
      Object cycle =
          error instanceof CausalityException it
              ? JsonOutput.object("reactor", it.reactor(), "ports", it.ports())
              : null;
      JsonOutput.print(
          JsonOutput.object("ok", false, "error", error.getMessage(), "cycle", cycle), out);
    }
  }
}
