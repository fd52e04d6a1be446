package dev.thunkgraph.cli.ninja;

import dev.thunkgraph.cli.shared.CacheOption;
import dev.thunkgraph.cli.shared.ExitCode;
import dev.thunkgraph.cli.shared.Subcommand;
import dev.thunkgraph.cli.shared.UsageException;
import dev.thunkgraph.commands.ninja.NinjaBuild;
import dev.thunkgraph.commands.ninja.manifest.NinjaManifest;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.Stack;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.IParameterConsumer;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code thunk ninja}: takes ninja's own command line, as CMake and Meson give it. */
@Command(name = "ninja", description = "Build a ninja manifest, with ninja's own options.")
public final class NinjaCommand extends Subcommand {
  private static final Set<String> MODES = Set.of("explain", "keeprsp", "keepdepfile");

  /** All that follows {@code -t} belongs to the tool. */
  static final class Rest implements IParameterConsumer {
    @Override
    public void consumeParameters(Stack<String> arguments, ArgSpec option, CommandSpec command) {
      List<String> words = new ArrayList<>();
      while (!arguments.isEmpty()) {
        words.add(arguments.pop());
      }
      option.setValue(words);
    }
  }

  @Parameters(
      paramLabel = "TARGET",
      description = "What to build (default: the manifest's default).")
  private List<String> targets = new ArrayList<>();

  @Option(names = "-C", paramLabel = "DIR", description = "The build folder (default: this one).")
  private Path folder = Path.of("");

  @Option(
      names = "-f",
      paramLabel = "FILE",
      description = "The manifest in it (default: build.ninja).")
  private String file = NinjaRun.MANIFEST;

  @Option(
      names = "-j",
      paramLabel = "N",
      description = "Run N steps at once, or any number for 0 (default: as ninja).")
  private int jobs = defaultJobs();

  @Option(
      names = "-k",
      paramLabel = "N",
      description = "Go on until N steps have failed, or to the end for 0 (default: 1).")
  private int failures = 1;

  @Option(
      names = "-l",
      paramLabel = "N",
      description = "Start no more steps while the load average is above N.")
  private double load;

  @Option(names = "-n", description = "List the steps that are out of date, and run none.")
  private boolean dryRun;

  @Option(
      names = {"-v", "--verbose"},
      description = "Show whole command lines.")
  private boolean verbose;

  @Option(names = "--quiet", description = "Show only what the steps print.")
  private boolean quiet;

  @Option(
      names = "-d",
      paramLabel = "MODE",
      description = "explain, keeprsp or keepdepfile; repeatable.")
  private List<String> modes = new ArrayList<>();

  @Option(
      names = "-t",
      paramLabel = "TOOL",
      parameterConsumer = Rest.class,
      description =
          "clean, cleandead, commands, compdb, compdb-targets or targets, with its options.")
  private @Nullable List<String> tool;

  @Option(names = "--version", description = "Show the version of ninja that it follows.")
  private boolean version;

  @Mixin private CacheOption cache = new CacheOption();

  private static int defaultJobs() {
    int cores = Runtime.getRuntime().availableProcessors();
    return cores + (cores <= 2 ? 1 : 2);
  }

  @Override
  public int run() throws IOException, InterruptedException {
    if (version) {
      out.println(NinjaManifest.VERSION);
      return ExitCode.DONE;
    }
    for (String mode : modes) {
      if (!MODES.contains(mode)) {
        throw new UsageException("-d takes explain, keeprsp or keepdepfile, not '" + mode + "'");
      }
    }
    if (tool != null) {
      new NinjaToolCall(tool, targets, dryRun, verbose, out).run(new NinjaBuild(folder, file));
      return ExitCode.DONE;
    }
    if (!folder.toString().isEmpty() && !quiet && !json) {
      // Editors look for this line, to find the files that messages name.
      out.println("ninja: Entering directory `" + folder + "'");
    }
    NinjaRun run = new NinjaRun(this, folder, file);
    run.jobs = atLeast(0, jobs, "-j") == 0 ? Integer.MAX_VALUE : jobs;
    run.failures = atLeast(0, failures, "-k") == 0 ? Integer.MAX_VALUE : failures;
    run.load = load > 0 ? load : Double.MAX_VALUE;
    run.dryRun = dryRun;
    run.verbose = verbose;
    run.quiet = quiet;
    run.modes = modes;
    cache.addTo(run.engine);
    return run.build(targets);
  }

  /** The trial builds that CMake makes while it configures share the store of the build folder. */
  @Override
  protected Path defaultStore() {
    String build = folder.toAbsolutePath().toString();
    int trial = build.indexOf("/CMakeFiles/");
    return Path.of(trial < 0 ? build : build.substring(0, trial + 1)).resolve(".thunk");
  }
}
