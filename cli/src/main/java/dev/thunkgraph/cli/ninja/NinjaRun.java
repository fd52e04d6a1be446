package dev.thunkgraph.cli.ninja;

import dev.thunkgraph.cli.shared.ExitCode;
import dev.thunkgraph.cli.shared.JsonOutput;
import dev.thunkgraph.cli.shared.Subcommand;
import dev.thunkgraph.commands.inplace.UserEnvironment;
import dev.thunkgraph.commands.ninja.BuildOptions;
import dev.thunkgraph.commands.ninja.NinjaBuild;
import dev.thunkgraph.strategies.Engine;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One build of a ninja manifest from the command line: its options, its store and its report. */
public final class NinjaRun {
  public static final String MANIFEST = "build.ninja";

  public final Engine.Builder engine = Engine.builder();
  public int jobs;
  public int failures;
  public boolean dryRun;

  double load = Double.MAX_VALUE;
  boolean verbose;
  boolean quiet;
  List<String> modes = List.of();

  private final Subcommand command;
  private final NinjaBuild build;
  private final String file;
  private @Nullable Engine opened;

  /** {@code file} is the manifest, from the build folder. */
  public NinjaRun(Subcommand command, Path folder, String file) throws IOException {
    this.command = command;
    this.build = new NinjaBuild(folder, file);
    this.file = folder.resolve(file).toString();
  }

  /** Gives the exit code. */
  public int build(List<String> targets) throws IOException, InterruptedException {
    String title = String.join(" ", "run", file, String.join(" ", targets)).strip();
    BuildOptions options =
        new BuildOptions(
            jobs,
            failures,
            load,
            dryRun,
            modes.contains("keeprsp"),
            modes.contains("keepdepfile"),
            System.getenv(),
            Long.getLong("thunk.client", ProcessHandle.current().pid()));
    NinjaStatus status =
        new NinjaStatus(
            command.json ? command.err : command.out,
            command.err,
            verbose,
            quiet || (command.json && dryRun),
            modes.contains("explain"));
    NinjaBuild.Result result;
    try (status) {
      result = build.run(targets, options, () -> open(title), status);
    } finally {
      close();
    }
    report(result, status);
    return result.succeeded() ? ExitCode.DONE : ExitCode.FAILED;
  }

  private synchronized Engine open(String title) {
    if (opened == null) {
      opened =
          engine
              .title(UserEnvironment.withoutSecrets(title, System.getenv()))
              .store(command.store())
              .onWait(message -> command.err.println("thunk: " + message))
              .build();
    }
    return opened;
  }

  private synchronized void close() {
    if (opened != null) {
      opened.close();
    }
  }

  private void report(NinjaBuild.Result result, NinjaStatus status) throws IOException {
    if (command.json) {
      Map<String, @Nullable Object> counts =
          JsonOutput.object(
              "executed",
              status.executed,
              "cached",
              status.replayed + result.upToDate(),
              "replayed",
              status.replayed,
              "failed",
              status.failures.size());
      if (!status.failures.isEmpty()) {
        counts.put("failures", status.failures);
      }
      if (dryRun) {
        counts.put("wouldRun", status.outOfDate);
      }
      JsonOutput.print(counts, command.out);
    } else if (!quiet) {
      command.out.flush();
      command.err.println(
          dryRun
              ? "thunk: " + status.outOfDate.size() + " out of date"
              : "thunk: "
                  + status.executed
                  + " executed, "
                  + status.replayed
                  + " replayed, "
                  + result.upToDate()
                  + " up to date"
                  + (status.failures.isEmpty() ? "" : ", " + status.failures.size() + " failed"));
    }
  }
}
