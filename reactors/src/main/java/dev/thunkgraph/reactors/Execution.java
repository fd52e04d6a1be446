package dev.thunkgraph.reactors;

import dev.thunkgraph.graph.ComputationId;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.reactors.driver.TagStepper;
import dev.thunkgraph.reactors.runtime.DefinedInstance;
import dev.thunkgraph.reactors.runtime.InstancePaths;
import dev.thunkgraph.reactors.runtime.RunState;
import dev.thunkgraph.reactors.snapshot.NamedCheckpoints;
import dev.thunkgraph.reactors.time.Ticks;
import dev.thunkgraph.store.files.Turns;
import dev.thunkgraph.strategies.Engine;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A program that is running in an engine's graph. One thread at a time drives it; only {@link
 * #requestStop} and {@link Inlet}s are for others.
 *
 * <p>The methods that take tags throw {@link ReactionException} if a body does, which ends the
 * execution. If the thread is interrupted they throw {@link CancellationException} between two
 * tags, and the execution can go on or be saved.
 */
public final class Execution implements AutoCloseable {
  private static final Tag FOREVER = new Tag(Ticks.NEVER, Long.MAX_VALUE);

  private final Launch launch;
  private final RunState run;
  private final TagStepper stepper;
  private final Shell.Stopwatch stopwatch;
  private final Turns.@Nullable Turn turn;
  private volatile @Nullable Thread driver;
  private volatile boolean isCheckpointDue;
  private @Nullable CompletableFuture<Boolean> checkpointTimer;
  private @Nullable Throwable failure;
  private boolean isClosed;
  private long tags;

  Execution(Launch launch, @Nullable Tree snapshot) {
    this.launch = launch;
    Engine engine = launch.engine;
    stopwatch = launch.shell.new Stopwatch();
    run =
        new RunState(
            launch.program.executable,
            engine.live(),
            engine.content(),
            engine::force,
            stopwatch::ticks,
            () -> LockSupport.unpark(driver));
    run.tracer = launch.onFiring;
    run.onChange = launch.onChange;
    run.topLevelFactory = launch.topLevelFactory;
    if (launch.onFiring == null && launch.parallelism != Launch.Parallelism.NEVER) {
      run.useWorkers(launch.parallelism == Launch.Parallelism.ALWAYS, launch.workers);
    }
    if ((launch.name != null || launch.checkpointInterval != null) && snapshot == null) {
      launch.program.hashAhead(run.graph);
    }
    run.useStore(launch.records, launch.reuses);
    stepper = new TagStepper(run, snapshot, launch.timeout, launch.onOutput);
    stopwatch.set(run.time);
    run.flush();
    run.startRecording(stepper.root, stepper.hasStarted, launch.note);
    run.bounds.put(
        "its start",
        snapshot == null
            ? "the beginning"
            : "checkpoint " + snapshot.hash().abbreviated() + " of " + tag());
    turn = launch.takeTurn();
  }

  /** The id of the main reactor's computation in the graph. */
  public ComputationId id() {
    return stepper.root.id();
  }

  /** The last tag that it has executed, or (0, 0) before the first. */
  public Tag tag() {
    return run.tag();
  }

  /** How many tags it has executed, not counting those before the checkpoint that it came from. */
  public long tags() {
    return tags;
  }

  public boolean hasEnded() {
    return run.hasEnded;
  }

  /** Runs to the end, and returns the last tag. */
  public Tag run() {
    drive(FOREVER, Long.MAX_VALUE, launch.keepsAlive, true);
    return tag();
  }

  /**
   * Executes every tag up to and including {@code limit}. If the main reactor has inputs, a host
   * may still {@link #send} to them, so running out of events does not end the execution here or in
   * {@link #step}.
   */
  public void advanceTo(Tag limit) {
    drive(limit, Long.MAX_VALUE, isOpen(), false);
  }

  /** Executes the next tag; false if there is none. */
  public boolean step() {
    long before = tags;
    drive(FOREVER, 1, isOpen(), false);
    return tags > before;
  }

  /** The tag that {@link #step} would execute, if there is one. */
  public Optional<Tag> nextEvent() {
    checkUsable();
    workBetweenTags();
    return !run.hasEnded && stepper.findNext(isOpen())
        ? Optional.of(new Tag(stepper.time, stepper.microstep))
        : Optional.empty();
  }

  private boolean isOpen() {
    return launch.keepsAlive || stepper.root.layout.inputs > 0;
  }

  /** Sets an input of the main reactor at a tag that lies ahead. The last value for a tag wins. */
  public void send(PortEvent event) {
    checkUsable();
    stepper.send(event);
  }

  /** A physical action of the instance at a path such as {@code main.sensor}, once it is there. */
  public <T> Inlet<T> inlet(String path, Action<T> action) {
    if (!(InstancePaths.find(stepper.root, path) instanceof DefinedInstance instance)) {
      throw new ProgramException(path + " is native, so it has no action " + action);
    }
    return new Inlet<>(instance, action, null);
  }

  /** The value of a variable of the instance at a path, if it has one. */
  @SuppressWarnings("unchecked")
  public <T> Optional<T> state(String path, State<T> state) {
    if (!(InstancePaths.find(stepper.root, path) instanceof DefinedInstance instance)
        || instance.layout.type.declaration != state.owner) {
      throw new ProgramException(path + " has no state " + state + " of " + state.owner);
    }
    return Optional.ofNullable((T) instance.variable(state.index));
  }

  /** Makes the next microstep the last. Any thread may call it. */
  public void requestStop() {
    run.requestStop();
    run.wakeDriver();
  }

  /** How many instances there are now. It counts them one by one. */
  public long instances() {
    long[] count = {0};
    stepper.root.forEach(instance -> count[0]++);
    return count[0];
  }

  private void drive(Tag limit, long count, boolean isOpen, boolean waitsForEvents) {
    checkUsable();
    Thread thread = Thread.currentThread();
    driver = thread;
    stopwatch.start();
    timeCheckpoint();
    boolean waitsForTime = launch.shell.waits();
    try {
      for (long left = count; ; ) {
        if (run.needsAttention) {
          workBetweenTags();
        }
        if (left == 0 || run.hasEnded) {
          return;
        }
        if (thread.isInterrupted()) {
          throw new CancellationException("interrupted after " + tag());
        }
        if (!stepper.findNext(isOpen)) {
          if (!waitsForEvents) {
            return;
          }
          if (!run.needsAttention) {
            LockSupport.park(this);
          }
        } else if (stepper.isBeyond(limit)) {
          return;
        } else if (!waitsForTime || stopwatch.ticks() >= stepper.time) {
          takeTag();
          left--;
        } else if (!run.needsAttention) {
          stopwatch.sleepUntil(stepper.time);
        }
      }
    } finally {
      driver = null;
    }
  }

  private void takeTag() {
    try {
      tags++;
      stepper.step();
    } catch (RuntimeException | Error thrown) {
      failure = thrown;
      stepper.fail(thrown);
      throw thrown;
    }
  }

  /**
   * Updates the graph, reports refusals, applies posted events, and takes a checkpoint if one is
   * due.
   */
  private void workBetweenTags() {
    // What is posted before the first tag waits until after it.
    run.needsAttention = !stepper.hasStarted;
    run.flush();
    run.takeRefusals().forEach(launch.onRefusal);
    if (stepper.hasStarted && !run.hasEnded) {
      run.readInbox();
    }
    if (isCheckpointDue) {
      isCheckpointDue = false;
      checkpointTimer = null;
      if (stepper.root.hasChanged) {
        save();
      }
      timeCheckpoint();
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored")
  private void timeCheckpoint() {
    Duration interval = launch.checkpointInterval;
    if (interval != null && checkpointTimer == null && !run.hasEnded) {
      long nanos = TimeUnit.NANOSECONDS.convert(interval);
      checkpointTimer =
          new CompletableFuture<Boolean>().completeOnTimeout(true, nanos, TimeUnit.NANOSECONDS);
      checkpointTimer.thenRun(
          () -> {
            isCheckpointDue = true;
            run.wakeDriver();
          });
    }
  }

  /**
   * Stores the program as it is after its last tag, so that it survives a kill. That costs what has
   * changed since the last checkpoint.
   *
   * @return a tree with a folder for each instance, for {@link Launch#resume}
   * @throws ProgramException naming state that cannot be encoded; the execution can go on
   */
  public Tree checkpoint() {
    checkUsable();
    workBetweenTags();
    return save();
  }

  private Tree save() {
    Tree snapshot = stepper.snapshot();
    if (run.recorder != null) {
      run.recorder.flush();
    }
    run.graph.publish();
    if (launch.name != null) {
      NamedCheckpoints.save(launch.engine, launch.name, snapshot);
    }
    launch.engine.store().flush();
    launch.onCheckpoint.accept(tag(), snapshot);
    return snapshot;
  }

  /** A second execution from this very state, with the same settings but no name to save under. */
  public Execution fork() {
    Launch forked = launch.copy();
    forked.name = null;
    return forked.resume(checkpoint());
  }

  private void checkUsable() {
    if (isClosed || failure != null) {
      throw new IllegalStateException(
          "the execution " + (isClosed ? "is closed" : "has failed"), failure);
    }
    if (stepper.root.isActive) {
      throw new IllegalStateException("an execution cannot be driven or saved during its own tag");
    }
  }

  /** Takes its instances out of the graph. It runs no reaction, not even a shutdown. */
  @Override
  public void close() {
    if (!isClosed) {
      isClosed = true;
      if (checkpointTimer != null) {
        // The timer would keep all instances reachable until it was due.
        checkpointTimer.cancel(false);
      }
      run.bounds.put("its last tag", tag().toString());
      try (turn) {
        run.close(stepper.root);
      }
    }
  }
}
