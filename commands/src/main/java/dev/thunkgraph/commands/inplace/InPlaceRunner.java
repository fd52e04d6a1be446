package dev.thunkgraph.commands.inplace;

import com.google.common.base.Suppliers;
import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.thunkgraph.commands.launch.Secrets;
import dev.thunkgraph.commands.sandbox.LauncherSlot;
import dev.thunkgraph.commands.seccomp.CallListener;
import dev.thunkgraph.commands.shell.CommandLines;
import dev.thunkgraph.commands.state.BuildAnswers;
import dev.thunkgraph.graph.Content;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator2;
import dev.thunkgraph.graph.memo.Observed;
import dev.thunkgraph.hashing.NotInput;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.store.MissingContentException;
import dev.thunkgraph.store.threads.Threads;
import dev.thunkgraph.strategies.ComputationException;
import dev.thunkgraph.strategies.Engine;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs commands in place, or replays them from the store. It is safe for many threads.
 *
 * <p>Each command is a root of its own, since its trace must be checked against the files that the
 * commands before it have left.
 */
public final class InPlaceRunner implements AutoCloseable {
  /** The body of the operator. Its caller learns from {@code runs} that it has run, and how. */
  private static final class Body
      implements Operator.Function2<InPlaceCommand, String, InPlaceResult>, Observed {
    /** The command has its digest. */
    @NotInput private final UserEnvironment environment;

    @NotInput private final Map<InPlaceCommand, InPlaceRun> runs = new ConcurrentHashMap<>();

    /** Ends when a launcher has been started ahead of need. */
    @NotInput private volatile @Nullable Thread starting;

    Body(UserEnvironment environment) {
      this.environment = environment;
    }

    @Override
    public InPlaceResult apply(InPlaceCommand command, String name)
        throws IOException, InterruptedException, StepFailedException {
      awaitLauncher();
      InPlaceRun run = new ObservedAttempt(command, environment).run();
      if (run.status() != 0) {
        runs.put(command, run);
        throw new StepFailedException(command.script(), run, environment.secrets);
      }
      InPlaceResult result = InPlaceResult.of(run, Content.current());
      runs.put(command, run);
      return result;
    }

    void awaitLauncher() {
      Thread thread = starting;
      if (thread != null) {
        Uninterruptibles.joinUninterruptibly(thread);
      }
    }

    @Override
    public UnaryOperator<String> answers(List<Value> arguments, Content content) {
      return question -> "";
    }
  }

  static {
    // No stored trace holds until its sensor exists.
    Objects.requireNonNull(BuildAnswers.SENSOR);
  }

  public final BuildRecord record;

  private final UserEnvironment environment;
  private final Supplier<Engine> engine;
  private final Body body;
  private final Supplier<Operator2<InPlaceCommand, String, InPlaceResult>> operator;

  /** {@code engine} is asked for only when a command may be stored. */
  public InPlaceRunner(UserEnvironment environment, Supplier<Engine> engine) {
    this.environment = environment;
    this.engine = engine;
    this.body = new Body(environment);
    this.record = new BuildRecord(environment.secrets);
    // Change the version with any change to what a command can see, or to what is replayed.
    this.operator = Suppliers.memoize(() -> Operator.of("step", body).version("3").blocking());
  }

  /** Has a spare core start a launcher while the store is opened and asked. */
  public void startLauncher() {
    body.starting =
        Threads.start(
            "launcher",
            () -> {
              try {
                LauncherSlot.startAhead();
              } catch (IOException | InterruptedException e) {
                // The command that needs one fails in the same way, and says so.
              }
            });
  }

  @Override
  public void close() {
    body.awaitLauncher();
  }

  /** Opens the store now, so that a failure to do so is not taken for that of a command. */
  public void openStore() {
    if (CallListener.problem().isEmpty()) {
      var unused = engine.get();
    }
  }

  /**
   * Replays a stored result whose trace holds, or else runs the command and stores its result if
   * that can be done.
   *
   * @param name what the store's history calls it
   */
  public InPlaceRun runCached(String name, InPlaceCommand command)
      throws IOException, InterruptedException {
    String whyNot =
        secretIn(name, command).orElse(CallListener.problem().isEmpty() ? "" : unobservable());
    if (!whyNot.isEmpty()) {
      InPlaceRun run = runUnobserved(name, command.script(), Path.of(command.folder()), false);
      return InPlaceRun.unobserved(run.status(), run.printed(), run.status() == 0 ? whyNot : "");
    }
    try {
      return force(name, command);
    } catch (MissingContentException damagedAndNowDropped) {
      return force(name, command);
    }
  }

  /** All of a command, and its name, would be in the store's record of the run. */
  private Optional<String> secretIn(String name, InPlaceCommand command) {
    Secrets secrets = environment.secrets;
    return secrets.isEmpty()
        ? Optional.empty()
        : secrets
            .nameIn(command.script())
            .map(secret -> "its command line has the secret " + secret)
            .or(
                () ->
                    secrets
                        .nameIn(name + " " + command)
                        .map(secret -> "it has a path with the secret " + secret));
  }

  private InPlaceRun force(String name, InPlaceCommand command) throws IOException {
    record.useEngine(engine.get());
    InPlaceResult result;
    try {
      result = engine.get().force(operator.get().call(command, name).named(name));
    } catch (ComputationException e) {
      InPlaceRun failed = body.runs.remove(command);
      if (failed == null || failed.status() == 0) {
        Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
        Throwables.throwIfUnchecked(cause);
        throw new IOException(name + ": " + cause.getMessage(), cause);
      }
      return failed;
    }
    InPlaceRun run = body.runs.remove(command);
    return run != null ? run : result.replay(engine.get().content());
  }

  static String unobservable() {
    return "commands cannot be observed here: " + CallListener.problem();
  }

  /**
   * Runs a script with no observer, so that it may leave processes behind, or use sudo.
   *
   * @param onConsole whether it gets this process's own standard streams
   */
  public InPlaceRun runUnobserved(String name, String script, Path folder, boolean onConsole)
      throws IOException, InterruptedException {
    long start = System.nanoTime();
    InPlaceRun run = onConsole ? runOnConsole(script, folder) : runWithLog(script, folder);
    record.ranUnobserved(name, script, folder, start, run);
    return run;
  }

  private InPlaceRun runWithLog(String script, Path folder)
      throws IOException, InterruptedException {
    Process process =
        shell(script, folder)
            .redirectInput(new File("/dev/null"))
            .redirectErrorStream(true)
            .start();
    // A read of a pipe cannot be interrupted.
    FutureTask<byte[]> printed = new FutureTask<>(process.getInputStream()::readAllBytes);
    Threads.start("log", printed);
    int status = await(process);
    try {
      return InPlaceRun.unobserved(status, printed.get(), "");
    } catch (ExecutionException e) {
      throw new IOException("cannot read what the command prints", e.getCause());
    }
  }

  private InPlaceRun runOnConsole(String script, Path folder)
      throws IOException, InterruptedException {
    return InPlaceRun.unobserved(await(shell(script, folder).inheritIO().start()), new byte[0], "");
  }

  private ProcessBuilder shell(String script, Path folder) {
    ProcessBuilder shell =
        new ProcessBuilder(CommandLines.SHELL, "-c", script).directory(folder.toFile());
    shell.environment().clear();
    shell.environment().putAll(environment.variables);
    shell.environment().put("PWD", folder.toString());
    return shell;
  }

  private static int await(Process process) throws InterruptedException {
    try {
      return process.waitFor();
    } catch (InterruptedException e) {
      List<ProcessHandle> all =
          Stream.concat(Stream.of(process.toHandle()), process.descendants()).toList();
      all.forEach(ProcessHandle::destroy);
      process.waitFor(2, TimeUnit.SECONDS);
      all.forEach(ProcessHandle::destroyForcibly);
      throw e;
    }
  }
}
