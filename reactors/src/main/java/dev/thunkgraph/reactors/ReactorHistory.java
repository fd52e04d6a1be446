package dev.thunkgraph.reactors;

import dev.thunkgraph.graph.history.Address;
import dev.thunkgraph.graph.history.History;
import dev.thunkgraph.graph.history.HistoryException;
import dev.thunkgraph.graph.history.RunSummary;
import dev.thunkgraph.graph.history.record.StepSegments;
import dev.thunkgraph.reactors.playback.StepQueries;
import dev.thunkgraph.reactors.runtime.ExecutableProgram;
import dev.thunkgraph.store.Store;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The recorded steps of one execution of a reactor program: what each reaction did, the values at
 * any tag, and where a value came from.
 *
 * <pre>{@code
 * ReactorHistory history = ReactorHistory.of(store, run).replayingWith(() -> program);
 * ProgramState state = history.at(Tag.endOf(Duration.ofSeconds(3)), "main");
 * }</pre>
 *
 * <p>A path such as {@code main.workers} stands for that instance or bank and all beneath it. It is
 * for one thread, and sees the steps that were stored when it was made. A question about something
 * that the record does not have throws {@link HistoryException}.
 */
public final class ReactorHistory {
  /** A tag after all others. */
  public static final Tag END = new Tag(Long.MAX_VALUE, Long.MAX_VALUE);

  /** {@link #lastStepsOf} reads about this many times 400 kB. */
  private static final int RECENT_SEGMENTS = 8;

  private final long run;
  private final StepQueries queries;
  private Supplier<Optional<ExecutableProgram>> program = Optional::empty;

  private ReactorHistory(long run, StepSegments segments) {
    this.run = run;
    this.queries = new StepQueries(segments, run);
  }

  /** The last execution of a run. */
  public static ReactorHistory of(Store store, long run) {
    return find(store, new Address(run, 0))
        .orElseThrow(
            () ->
                new HistoryException(
                    "run "
                        + new History(store).run(run).number()
                        + " has recorded no steps of a reactor program"));
  }

  /** The last execution of the latest run that has one. */
  public static ReactorHistory latest(Store store) {
    for (RunSummary each : new History(store).runs(Integer.MAX_VALUE)) {
      Optional<ReactorHistory> found = find(store, new Address(each.number(), 0));
      if (found.isPresent()) {
        return found.get();
      }
    }
    throw new HistoryException("no run of the store has recorded the steps of a reactor program");
  }

  /**
   * The execution whose main reactor has this address, if it has recorded steps; see {@link
   * Execution#id}.
   */
  public static Optional<ReactorHistory> find(Store store, Address main) {
    StepSegments segments = new StepSegments(store, main.run(), main.id());
    return segments.get(0) == null
        ? Optional.empty()
        : Optional.of(new ReactorHistory(main.run(), segments));
  }

  /**
   * Lets {@link #at} replay pure reactors. The supplier is asked only if that is needed, and may
   * give null. Classes that have been edited since the run are not replayed.
   */
  public ReactorHistory replayingWith(Supplier<@Nullable Program> supplier) {
    program = () -> Optional.ofNullable(supplier.get()).map(it -> it.executable);
    return this;
  }

  public long run() {
    return run;
  }

  /** What the execution was given as its {@link Launch#note}. */
  public String note() {
    return queries.note();
  }

  /**
   * The last tag before the oldest step that is kept; empty if all are kept from the program's
   * start.
   */
  public Optional<Tag> start() {
    return queries.start();
  }

  /**
   * Gives {@code action} each reaction, mutation and mode change between two tags, inclusive, in
   * order.
   */
  public void forEachStep(String path, Tag from, Tag to, Consumer<RecordedStep> action) {
    queries.forEachStep(path, from, to, action);
  }

  /** The last {@code limit} of those. */
  public List<RecordedStep> lastSteps(String path, Tag from, Tag to, int limit) {
    return queries.lastSteps(path, from, to, limit);
  }

  /** The last steps of the one instance with this id. Of a long execution it reads only the end. */
  public List<RecordedStep> lastStepsOf(long id, int limit) {
    return queries.lastSteps(id, limit, RECENT_SEGMENTS);
  }

  /**
   * The instances within a path, after the last tag up to {@code tag}. It repeats no side effect.
   */
  public ProgramState at(Tag tag, String path) {
    return queries.at(tag, path, program);
  }

  /**
   * The reactions, wires and events behind the last value that something had up to a tag, the
   * latest first. It is empty if that had no value.
   *
   * @param name the path of an instance, a dot, and the name of a port, variable, timer or action,
   *     or {@code mode}
   */
  public List<RecordedStep> why(String name, Tag tag, int limit) {
    int dot = name.lastIndexOf('.');
    if (dot < 0) {
      throw new HistoryException(
          name + " is not the path of an instance and a name in it, such as main.count");
    }
    return queries.why(name.substring(0, dot), name.substring(dot + 1), tag, limit);
  }
}
