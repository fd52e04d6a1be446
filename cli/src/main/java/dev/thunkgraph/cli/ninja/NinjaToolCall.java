package dev.thunkgraph.cli.ninja;

import dev.thunkgraph.cli.shared.JsonOutput;
import dev.thunkgraph.cli.shared.Text;
import dev.thunkgraph.cli.shared.UsageException;
import dev.thunkgraph.commands.ninja.NinjaBuild;
import dev.thunkgraph.commands.ninja.NinjaTools;
import dev.thunkgraph.commands.ninja.manifest.BuildEdge;
import java.io.IOException;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Takes the arguments of one {@code -t} tool, and prints what it finds. */
final class NinjaToolCall {
  private final String name;
  private final Set<String> flags = new HashSet<>();
  private final List<String> operands = new ArrayList<>();
  private final boolean dryRun;
  private final boolean verbose;
  private final PrintStream out;

  NinjaToolCall(
      List<String> words, List<String> targets, boolean dryRun, boolean verbose, PrintStream out) {
    this.name = words.isEmpty() ? "" : words.get(0);
    this.dryRun = dryRun;
    this.verbose = verbose;
    this.out = out;
    operands.addAll(targets);
    words.stream().skip(1).forEach(word -> (word.startsWith("-") ? flags : operands).add(word));
  }

  void run(NinjaBuild build) throws IOException {
    switch (name) {
      // These look after ninja's own logs. CMake calls them each time that it has configured.
      case "restat", "recompact" -> {}
      case "clean" -> clean(allow(build, "-g", "-r"));
      case "cleandead" -> {
        NinjaTools tools = allow(build);
        tools.loadDyndeps();
        remove(tools, tools.deadFiles());
      }
      case "commands" ->
          allow(build).stepsOf(operands).forEach(step -> out.println(step.command()));
      case "compdb", "compdb-targets" -> {
        NinjaTools tools = allow(build, "-x");
        List<BuildEdge> steps =
            name.equals("compdb") ? tools.stepsWith(operands) : tools.stepsOf(operands);
        JsonOutput.print(tools.database(steps, flags.contains("-x")), out);
      }
      case "targets" -> {
        if (!operands.isEmpty() && !operands.equals(List.of("all"))) {
          throw new UsageException("-t targets takes nothing, or 'all'");
        }
        allow(build).targets(!operands.isEmpty()).forEach(out::println);
      }
      default ->
          throw new UsageException(
              "there is no tool '"
                  + name
                  + "': use clean, cleandead, commands, compdb, compdb-targets or targets");
    }
  }

  private NinjaTools allow(NinjaBuild build, String... known) throws IOException {
    for (String flag : flags) {
      if (!List.of(known).contains(flag)) {
        throw new UsageException("-t " + name + " has no option " + flag);
      }
    }
    return build.tools();
  }

  private void clean(NinjaTools tools) throws IOException {
    if (flags.contains("-r") && operands.isEmpty()) {
      throw new UsageException("-t clean -r needs a rule");
    }
    tools.loadDyndeps();
    List<BuildEdge> steps =
        flags.contains("-r") || operands.isEmpty()
            ? tools.stepsWith(operands)
            : tools.stepsOf(operands);
    remove(
        tools,
        tools.filesOf(
            steps.stream().filter(step -> flags.contains("-g") || !step.isGenerator()).toList()));
  }

  private void remove(NinjaTools tools, List<String> files) throws IOException {
    List<String> removed = tools.remove(files, dryRun);
    if (verbose || dryRun) {
      removed.forEach(path -> out.println("Remove " + path));
    }
    out.println("Cleaning... " + Text.count(removed.size(), "file") + ".");
  }
}
