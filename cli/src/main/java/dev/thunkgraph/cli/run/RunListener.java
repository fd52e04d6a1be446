package dev.thunkgraph.cli.run;

import dev.thunkgraph.commands.CommandResult;
import dev.thunkgraph.commands.graphfile.Outcome;
import dev.thunkgraph.commands.graphfile.UnfinishedSweepException;
import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.ComputationId;
import dev.thunkgraph.graph.Content;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.strategies.Listener;
import dev.thunkgraph.strategies.Stats;
import java.io.PrintStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Listens to the engine during {@code thunk run}. It updates the {@link ProgressDisplay}, and
 * collects what the {@link RunReport} needs.
 */
final class RunListener implements Listener, AutoCloseable {
  record Failed(String name, Throwable cause) {}

  record Diverged(String name, CommandResult stored, CommandResult fresh) {}

  final ProgressDisplay display;

  private final List<Failed> failures = new ArrayList<>();
  private final List<Diverged> divergences = new ArrayList<>();
  private final List<String> skipped = new ArrayList<>();
  private final Set<Outcome.Log> shown = new HashSet<>();
  private long unfinishedSweeps;
  private long blocked;
  private long cached;
  private long commands;

  /** What commands print on their standard output goes to {@code out}. */
  RunListener(PrintStream out, PrintStream err) {
    display = new ProgressDisplay(out, err);
  }

  void start(Content content) {
    display.start(content);
  }

  @Override
  public void added(ComputationId id, Application<?> thunk) {
    display.added();
  }

  @Override
  public void started(ComputationId id, Application<?> thunk) {
    display.started(id, thunk.name());
  }

  @Override
  public void executed(ComputationId id, Application<?> thunk, Value result, Duration time) {
    display.ended(id, "ran", thunk.name(), time);
    showLogs(id, thunk, result);
  }

  @Override
  public synchronized void cached(ComputationId id, Application<?> thunk, Value result) {
    if (!thunk.operator().settings().auxiliary()) {
      cached++;
      display.reused(id);
      showLogs(id, thunk, result);
    }
  }

  @Override
  public void linked(ComputationId id, Application<?> thunk) {
    display.reused(id);
  }

  @Override
  public synchronized void failed(ComputationId id, Application<?> thunk, Throwable cause) {
    if (cause instanceof UnfinishedSweepException) {
      unfinishedSweeps++;
    } else {
      failures.add(new Failed(thunk.name(), cause));
    }
    if (!thunk.operator().settings().auxiliary()) {
      display.ended(id, "failed", thunk.name(), null);
    }
  }

  @Override
  public synchronized void blocked(ComputationId id, Application<?> thunk) {
    blocked++;
    display.dropped(id);
  }

  @Override
  public void cancelled(ComputationId id, Application<?> thunk) {
    display.dropped(id);
  }

  @Override
  public synchronized void diverged(
      ComputationId id, Application<?> thunk, Value stored, Value fresh) {
    if (stored.get() instanceof CommandResult before && fresh.get() instanceof CommandResult now) {
      divergences.add(new Diverged(thunk.name(), before, now));
    }
  }

  @Override
  public synchronized void skipped(ComputationId id, Application<?> thunk) {
    skipped.add(thunk.name());
    display.dropped(id);
  }

  private void showLogs(ComputationId id, Application<?> thunk, Value result) {
    if (result.get() instanceof CommandResult command
        && command.out().size() + command.err().size() > 0) {
      show(new Outcome.Log(thunk.name(), command.out(), command.err()), id);
    }
  }

  /** Shows a log, unless this run has. {@code id} is that of its command, if that is known. */
  synchronized void show(Outcome.Log log, @Nullable ComputationId id) {
    if (shown.add(log)) {
      display.log(log, id);
    }
  }

  synchronized void forget(List<Outcome.Log> unshown) {
    unshown.forEach(shown::remove);
  }

  synchronized List<Failed> failures() {
    return List.copyOf(failures);
  }

  synchronized List<Diverged> divergences() {
    return List.copyOf(divergences);
  }

  synchronized List<String> skipped() {
    return List.copyOf(skipped);
  }

  /** Says how many commands went into the outcome, those beneath cached work included. */
  synchronized void setCommands(long commands) {
    this.commands = commands;
  }

  @Override
  public synchronized long countCached(Stats stats) {
    return Math.max(cached, commands - stats.executed() - stats.linked());
  }

  /** The engine counts a sweep that is blocked by a failed item as one more failure. */
  synchronized long countFailed(Stats stats) {
    return stats.failed() - unfinishedSweeps;
  }

  /** How many commands wait for one that failed or was skipped. */
  synchronized long blocked() {
    return blocked;
  }

  @Override
  public void close() {
    display.close();
  }
}
