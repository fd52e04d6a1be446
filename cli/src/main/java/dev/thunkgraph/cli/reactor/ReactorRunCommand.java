package dev.thunkgraph.cli.reactor;

import dev.thunkgraph.cli.shared.ExitCode;
import dev.thunkgraph.cli.shared.Text;
import dev.thunkgraph.cli.shared.UsageException;
import dev.thunkgraph.cluster.Cluster;
import dev.thunkgraph.cluster.Federation;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.graph.history.History;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.reactors.Advance;
import dev.thunkgraph.reactors.Execution;
import dev.thunkgraph.reactors.Launch;
import dev.thunkgraph.reactors.Program;
import dev.thunkgraph.reactors.ProgramException;
import dev.thunkgraph.reactors.ReactionException;
import dev.thunkgraph.reactors.Shell;
import dev.thunkgraph.reactors.Tag;
import dev.thunkgraph.reactors.json.ProgramFile;
import dev.thunkgraph.reactors.lf.LfProgram;
import dev.thunkgraph.reactors.snapshot.NamedCheckpoints;
import dev.thunkgraph.reactors.time.Ticks;
import dev.thunkgraph.store.files.Turns;
import dev.thunkgraph.strategies.ComputationException;
import dev.thunkgraph.strategies.Engine;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code thunk reactor run}: runs, resumes or replays a reactor program. */
@Command(
    name = "run",
    description = "Run a reactor program, and leave a checkpoint of where it ends.",
    footerHeading = "Examples:%n",
    footer = {
      "  thunk reactor run Hello.lf",
      "  thunk reactor run sieve.json --fast --timeout 2s",
      "  thunk reactor run sieve.json --checkpoint-every 10s --resume",
      "  thunk reactor run sieve.json --from 5e1f09aa --until 90s"
    })
final class ReactorRunCommand extends ReactorFileCommand {
  @Option(names = "--fast", description = "Do not wait for physical time.")
  private boolean fast;

  /** The compiled program as the store has it. */
  private @Nullable Blob object;

  @Option(
      names = "--second",
      paramLabel = "TIME",
      description = "How long a second of logical time lasts, such as 100ms.")
  private @Nullable String second;

  @Option(names = "--timeout", paramLabel = "TIME", description = "Shut down at this logical time.")
  private @Nullable String timeout;

  @Option(
      names = "--until",
      paramLabel = "TIME",
      description = "Pause after this logical time, with no shutdown.")
  private @Nullable String until;

  @Option(
      names = "--checkpoint-every",
      paramLabel = "TIME",
      description = "Take a checkpoint this often, in physical time.")
  private @Nullable String interval;

  @Option(names = "--no-checkpoint", description = "Take none at the end.")
  private boolean noCheckpoint;

  @Option(
      names = "--resume",
      description = "Go on from this file's last checkpoint, if its last run did not finish.")
  private boolean resume;

  @Option(
      names = "--from",
      paramLabel = "REF",
      description = "Fork from a checkpoint, also with another --set or edited code.")
  private @Nullable String from;

  @Option(
      names = "--replay",
      description = "Run a pure program as a thunk up to --until, so that the store can answer.")
  private boolean replay;

  @Option(names = "--no-record", description = "Do not record each step.")
  private boolean noRecord;

  @Option(
      names = "--no-reuse",
      description = "Run every step of pure reactors, whatever the store has.")
  private boolean noReuse;

  @Option(names = "--trace", description = "Print each reaction on standard error as it runs.")
  private boolean trace;

  @Option(
      names = "--cluster",
      paramLabel = "DIR",
      description = "Run each child of the main reactor on one of this cluster's workers.")
  private @Nullable Path clusterFolder;

  @Option(
      names = {"-j", "--jobs"},
      paramLabel = "N",
      description =
          "How many reactions may run at once (default: the file's workers, or one for each core).")
  private @Nullable Integer jobs;

  @Override
  public int run() throws IOException, InterruptedException {
    checkOptions();
    ProgramFile read = isCompiled() ? null : readJson();
    ReactorReport report = new ReactorReport(this);
    PrintStream standardOutput = System.out;
    // What bodies print is a result, unless that is to be JSON.
    System.setOut(json ? err : new PrintStream(out, true, StandardCharsets.UTF_8));
    try {
      // Only a compiled file tells that it wants more workers than there are cores.
      for (int threads = jobs != null ? jobs : Runtime.getRuntime().availableProcessors(); ; ) {
        try (Engine engine = engineFor("run").threads(threads).build()) {
          ProgramFile loaded = read != null ? read : load(compile(engine), engine);
          if (jobs != null || loaded.workers().orElse(1) <= threads) {
            return run(loaded, engine, report);
          }
          threads = loaded.workers().orElseThrow();
        }
      }
    } finally {
      System.setOut(standardOutput);
    }
  }

  private int run(ProgramFile loaded, Engine engine, ReactorReport report)
      throws IOException, InterruptedException {
    if (clusterFolder != null) {
      return federate(clusterFolder, loaded, engine, report);
    }
    Program program = loaded.program(loaded.arguments(settings));
    return replay
        ? replay(program, engine, report)
        : execute(loaded, program.on(engine), engine, report);
  }

  private ProgramFile load(LfProgram compiled, Engine engine) throws IOException {
    object = compiled.store(engine.content());
    return clusterFolder == null
        ? compiled.load()
        : compiled.loadThrough(engine.content().scratch());
  }

  private int federate(Path folder, ProgramFile loaded, Engine engine, ReactorReport report)
      throws IOException, InterruptedException {
    try (Cluster cluster = Cluster.connect(folder);
        Federation federation =
            Federation.of(cluster, engine, loaded, loaded.arguments(settings))) {
      return execute(loaded, federation.launch(), engine, report);
    }
  }

  private void checkOptions() {
    if (replay && clusterFolder != null) {
      throw new UsageException(
          "--replay runs one thunk and --cluster a federation: give one of them");
    }
    if (jobs != null && jobs < 1) {
      throw new UsageException("-j needs a number from 1 up, not " + jobs);
    }
    if (resume && from != null) {
      throw new UsageException("--resume and --from both say where to start: give one of them");
    }
    if (fast && second != null) {
      throw new UsageException("--fast does not wait and --second does: give one of them");
    }
    boolean isLive = resume || trace || timeout != null || interval != null || second != null;
    if (replay && (until == null || isLive)) {
      throw new UsageException(
          "--replay needs --until, and takes no --resume, --trace, --timeout, --second or"
              + " --checkpoint-every");
    }
    ticks(timeout, "--timeout", 0);
    ticks(until, "--until", 0);
    ticks(interval, "--checkpoint-every", 1);
    ticks(second, "--second", 1);
  }

  private static Optional<Long> ticks(@Nullable String time, String option, long least) {
    if (time != null && time.matches("0*[1-9]\\d*")) {
      throw new UsageException(option + " " + time + " needs a unit, such as ms or s");
    }
    Optional<Long> ticks;
    try {
      ticks = Optional.ofNullable(time).map(Ticks::parse);
    } catch (IllegalArgumentException e) {
      throw new UsageException(option + ": " + e.getMessage());
    }
    if (ticks.isPresent() && ticks.get() < least) {
      throw new UsageException(option + " must be more than 0");
    }
    return ticks;
  }

  private Launch configure(Launch launch, ReactorReport report) {
    ticks(timeout, "--timeout", 0).ifPresent(launch::timeoutAt);
    ticks(interval, "--checkpoint-every", 1)
        .map(Duration::ofNanos)
        .ifPresent(launch::checkpointEvery);
    ticks(second, "--second", 1)
        .ifPresent(nanos -> launch.shell(Shell.timescale(1_000_000_000, Duration.ofNanos(nanos))));
    if (fast) {
      launch.fast();
    }
    if (jobs != null) {
      launch.workers(jobs == 1 ? 1 : Integer.MAX_VALUE);
    }
    if (from != null) {
      launch.allowChanges(this::reportChange);
    }
    if (trace) {
      launch.onFiring(err::println);
    }
    launch.recordSteps(!noRecord).reuseSteps(!noReuse);
    launch.note(ProgramOrigin.describe(file, classPath(), settings, Optional.ofNullable(object)));
    return launch.onOutput(report::output).onRefusal(report::refused).onCheckpoint(report::saved);
  }

  private Optional<Tree> checkpointToFork(Engine engine) {
    if (from == null) {
      return Optional.empty();
    }
    History history = new History(engine.store());
    if (!(history.valueOf(history.resolve(from)).view() instanceof Tree tree)) {
      throw new UsageException(from + " is not a checkpoint");
    }
    return Optional.of(tree);
  }

  private Tag limit() {
    return new Tag(ticks(until, "--until", 0).orElseThrow(), Long.MAX_VALUE);
  }

  private int execute(ProgramFile loaded, Launch launch, Engine engine, ReactorReport report)
      throws IOException, InterruptedException {
    String name = file.toRealPath() + (settings.isEmpty() ? "" : " " + settings);
    try (Turns.Turn turn = NamedCheckpoints.takeTurn(engine, name)) {
      return executeAs(name, loaded, launch, engine, report);
    }
  }

  private int executeAs(
      String name, ProgramFile loaded, Launch launch, Engine engine, ReactorReport report)
      throws IOException, InterruptedException {
    Optional<Tree> start =
        resume ? NamedCheckpoints.latest(engine, name) : checkpointToFork(engine);
    configure(loaded.configure(launch), report);
    if (!noCheckpoint || interval != null) {
      launch.savedAs(name);
    }
    try (Execution execution = start.map(launch::resume).orElseGet(launch::start)) {
      if (start.isPresent()) {
        checkTimes(execution.tag(), execution.hasEnded(), loaded.timeout());
        report.resumed(execution.tag(), start.get());
      }
      boolean isInterrupted = false;
      try {
        if (until == null) {
          execution.run();
        } else {
          execution.advanceTo(limit());
        }
      } catch (CancellationException e) {
        // The interrupt has done its work, and must not cut short the checkpoint.
        isInterrupted = Thread.interrupted();
      } catch (ReactionException | ProgramException e) {
        report.failed(e);
        return ExitCode.FAILED;
      }
      boolean isSaved = noCheckpoint || save(execution);
      if (execution.hasEnded()) {
        NamedCheckpoints.forget(engine, name);
      }
      report.finished(execution.tag(), execution.hasEnded(), Text.count(execution.tags(), "tag"));
      if (isInterrupted) {
        throw new InterruptedException();
      }
      return isSaved || execution.hasEnded() ? ExitCode.DONE : ExitCode.FAILED;
    } catch (ReactionException e) {
      // A native reactor or a federate has refused its snapshot.
      report.failed(e);
      return ExitCode.FAILED;
    }
  }

  /** Refuses an end that lies before a checkpoint, or after one that has shut down. */
  private void checkTimes(Tag saved, boolean hasEnded, OptionalLong timeoutOfFile) {
    Map<String, Long> ends = new LinkedHashMap<>();
    ticks(until, "--until", 0).ifPresent(time -> ends.put("--until ", time));
    ticks(timeout, "--timeout", 0)
        .ifPresentOrElse(
            time -> ends.put("--timeout ", time),
            () -> timeoutOfFile.ifPresent(time -> ends.put("the file's timeout of ", time)));
    Map.Entry<String, Long> first =
        ends.entrySet().stream().min(Map.Entry.comparingByValue()).orElse(null);
    if (first == null) {
      return;
    }
    String end = first.getKey() + Ticks.format(first.getValue());
    if (first.getValue() < saved.time()) {
      throw new UsageException(
          end
              + " lies before the checkpoint, which is of "
              + saved
              + ": give a later time, or an earlier checkpoint");
    }
    if (first.getValue() > saved.time() && hasEnded) {
      throw new UsageException(
          end
              + " cannot be reached: the program shut down at "
              + saved
              + ", before the checkpoint. Fork from a run that paused with --until");
    }
  }

  private boolean save(Execution execution) {
    try {
      execution.checkpoint();
      return true;
    } catch (ProgramException e) {
      err.println("thunk: no checkpoint was taken: " + e.getMessage());
      return false;
    }
  }

  private void reportChange(String change) {
    err.println("thunk: " + change);
  }

  /** The same checkpoint as one of this program, which may differ from the one that took it. */
  private Tree adopt(Tree checkpoint, Program program, Engine engine) {
    try (Execution fork = program.on(engine).allowChanges(this::reportChange).resume(checkpoint)) {
      checkTimes(fork.tag(), fork.hasEnded(), OptionalLong.empty());
      return fork.checkpoint();
    }
  }

  private int replay(Program program, Engine engine, ReactorReport report)
      throws IOException, InterruptedException {
    Optional<Tree> start = checkpointToFork(engine).map(tree -> adopt(tree, program, engine));
    Thunk<Advance> thunk =
        start
            .map(tree -> program.advance(Thunk.value(tree), limit(), List.of()))
            .orElseGet(() -> program.advance(limit(), List.of()));
    long executed = engine.stats().executed();
    try {
      Advance advance = engine.force(thunk);

      advance.outputs().forEach(report::output);
      advance.refusals().forEach(report::refused);
      report.saved(advance.tag(), advance.snapshot());
      boolean ran = engine.stats().executed() > executed;
      report.finished(advance.tag(), advance.hasEnded(), ran ? "executed" : "from the store");
      return ExitCode.DONE;
    } catch (ComputationException e) {
      report.failed(e.getCause() instanceof RuntimeException cause ? cause : e);
      return ExitCode.FAILED;
    } catch (CancellationException e) {
      Thread.interrupted();
      throw new InterruptedException();
    }
  }
}
