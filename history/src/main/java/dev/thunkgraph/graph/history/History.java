package dev.thunkgraph.graph.history;

import dev.thunkgraph.graph.Forgotten;
import dev.thunkgraph.graph.StoreMemo;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.store.Bundle;
import dev.thunkgraph.store.Item;
import dev.thunkgraph.store.Reduction;
import dev.thunkgraph.store.Store;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Answers questions about the runs of a store, with none of the user's classes.
 *
 * <pre>{@code
 * try (Store store = Store.openReadOnly(Path.of(".thunk"))) {
 *   Explanation why = new History(store).why("main.o");
 * }
 * }</pre>
 *
 * <p>It is for one thread, and keeps what it has read: ask a new one about a run that has gone on
 * since. A question about something that the store does not have throws {@link HistoryException}.
 */
public final class History {
  private final Store store;
  private final Records records;
  private final References references;

  public History(Store store) {
    this.store = store;
    this.records = new Records(store.runs());
    this.references = new References(store, records);
  }

  /** The latest {@code limit} runs that are kept, newest first. */
  public List<RunSummary> runs(int limit) {
    List<RunSummary> runs = new ArrayList<>();
    for (long run : records.newestFirst()) {
      if (runs.size() < limit && records.isKept(run)) {
        runs.add(run(run));
      }
    }
    return runs;
  }

  public RunSummary run(long number) {
    return RunSummary.read(
        number, store.runs().summary(records.record(number).number).orElseThrow());
  }

  public long latestRun() {
    List<RunSummary> latest = runs(1);
    if (latest.isEmpty()) {
      throw HistoryException.noRuns();
    }
    return latest.get(0).number();
  }

  /**
   * What a reference stands for.
   *
   * <ul>
   *   <li>A hash or a unique prefix of one, maybe after {@code blob:}, {@code tree:}, {@code
   *       value:} or {@code thunk:}.
   *   <li>A run, as {@code 3} or {@code run:3}, or its computation 17 as {@code 3:17}.
   *   <li>A name, in the latest run that has it, or in run 3 as {@code 3:NAME}. It is a label, a
   *       thunk as it prints, such as {@code fib(9)}, or an operator. {@code :NAME} is never taken
   *       for a hash or a number.
   *   <li>The name of a pin, if it is none of those; {@code pin:NAME} is always that.
   * </ul>
   *
   * @throws HistoryException with the candidates, if it is unknown or ambiguous
   */
  public Target resolve(String reference) {
    return references.resolve(reference);
  }

  /** The blob, tree or value itself, or the result of a thunk, computation or run's last root. */
  public Value valueOf(Target target) {
    if (target instanceof Target.Content content) {
      return Value.of(content.ref());
    }
    Optional<Value> value = Optional.empty();
    if (target instanceof Target.LargeValue large) {
      value = store.catalog().value(large.hash());
    } else if (target instanceof Target.Key key) {

      Reduction reduction = store.reductions().get(key.hash());
      if (reduction != null && StoreMemo.isResult(reduction)) {
        return reduction.value();
      }
    }
    Optional<Address> address = computationOf(target);
    if (address.isPresent()) {
      ComputationSummary summary = computation(address.get(), 0).summary();
      if (summary.result().isEmpty()) {
        throw new HistoryException(
            summary.name() + " (" + address.get() + ") has no value: it is " + summary.status());
      }
      value = read(summary.result().get());
    }
    return value.orElseThrow(() -> new HistoryException("the store has no value of " + target));
  }

  /** The computation that a target is or has on record; of a run, its last root. */
  public Optional<Address> computationOf(Target target) {
    if (target instanceof Target.Run run) {
      List<Long> roots = records.record(run.number()).roots();
      return roots.isEmpty()
          ? Optional.empty()
          : Optional.of(new Address(run.number(), roots.get(roots.size() - 1)));
    }
    if (target instanceof Target.Computation computation) {
      return Optional.of(computation.address());
    }
    return target instanceof Target.Key key ? key.computation() : Optional.empty();
  }

  /**
   * Keeps a target from collection under a name. Of a thunk, computation or run, that is the result
   * with the reduction that gives it, but not the work beneath.
   */
  public Item pin(String name, Target target) {
    Item item = itemOf(target);
    if (item.kind() == Item.Kind.VALUE) {
      store.catalog().putValue(valueOf(target));
    }
    store.pins().put(name, item);
    return item;
  }

  /** What {@link #pin} would keep. */
  public Item itemOf(Target target) {
    return new Results(store, records, this).itemOf(target);
  }

  /**
   * Writes a target to a bundle. Of a thunk, computation or run, that is every result in its graph,
   * as far as the records of runs reach.
   */
  public Bundle.Summary export(Target target, Path file) {
    return new Results(store, records, this).export(target, file);
  }

  /**
   * Drops the results of a thunk, or of each operator of this name, with the shortcuts above them.
   * Glue stands for the nearest work beneath it. No engine may be open on the store.
   *
   * @return how many reductions were removed
   */
  public int forget(String reference) {
    return forget(NamedWork.find(reference, records, references), 0);
  }

  /**
   * As {@link #forget(String)}, for an engine that has published its record. It takes time in
   * proportion to the reductions and the records that are kept.
   *
   * @param liveRun that engine's run, or 0
   */
  public int forget(Forgotten what, long liveRun) {
    return new ForgottenResults(store, what, liveRun).remove();
  }

  /** The value itself; empty if it is large, and the store does not have it. */
  public Optional<Value> read(RecordedValue value) {
    return Differences.read(store, value);
  }

  /** The latest {@code limit} computations that were submitted in a run, in order. */
  public List<ComputationSummary> roots(long run, int limit) {
    RunRecord record = records.record(run);
    List<Long> all = record.roots();
    List<Long> latest = all.subList(Math.max(0, all.size() - limit), all.size());
    RunIndex index = record.scan(Set.copyOf(latest), new RunIndex(record));
    return latest.stream().map(id -> index.summary(id.intValue())).toList();
  }

  /** What happened under one id, in about {@code limit} rewrites at most. */
  public ComputationHistory computation(Address address, int limit) {
    return ComputationHistory.read(records.record(address.run()), address.id(), limit);
  }

  /**
   * The graph of a run. What lay beneath its cached parts comes from the runs that made those,
   * unless it is {@link GraphView#abridged}.
   */
  public GraphView graph(long run, GraphQuery query) {
    RunGraph graph = Abridgement.graphFor(records, run, query);
    BitSet focus =
        query.focus().isEmpty() ? new BitSet() : references.find(graph, query.focus().get());
    return new Drawing(graph, focus, query).toView(run(run), query.replay());
  }

  /** Why the computations of this name or reference ran, in the latest run that has them. */
  public Explanation why(String name) {
    return why(Optional.of(name), OptionalLong.empty(), OptionalLong.empty());
  }

  /**
   * Why some computations ran.
   *
   * @param name a name or reference; if empty, all that ran
   * @param run if empty, the latest that has the name
   * @param since the run to compare with; if empty, the nearest earlier work that has counterparts
   */
  public Explanation why(Optional<String> name, OptionalLong run, OptionalLong since) {
    OptionalLong named = name.isPresent() ? references.runOf(name.get()) : OptionalLong.empty();
    long number = run.orElseGet(() -> named.orElseGet(this::latestRun));
    Records suited = records.suitedTo(number);
    CompletableFuture<@Nullable RunGraph> likelyBaseline =
        suited.graphMeanwhile(since.orElse(number - 1));
    RunGraph graph;
    BitSet asked;
    try {
      graph =
          name.isEmpty() || run.isPresent() || named.isPresent()
              ? References.graphOf(suited, number)
              : references.latestWith(suited, name.get());
      asked = name.isPresent() ? references.find(graph, name.get()) : graph.counted();
    } finally {
      // No thread reads the store once the question is over.
      likelyBaseline.join();
    }
    return new Why(store, graph, asked, likelyBaseline.join()).explain(since);
  }

  /** How two runs differ, in at most {@code limit} entries. */
  public GraphDifference diff(long before, long after, int limit) {
    CompletableFuture<@Nullable RunGraph> meanwhile = records.graphMeanwhile(before);
    RunGraph later;
    RunGraph earlier;
    try {
      later = new RunGraph(records, after);
    } finally {
      earlier = meanwhile.join();
    }
    Matching matching =
        Matching.of(earlier != null ? earlier : new RunGraph(records, before), later, false);
    return GraphDifference.of(store, matching, false, limit);
  }

  /** How two computations differ, with all that they need. */
  public GraphDifference diff(Address before, Address after, int limit) {

    return GraphDifference.of(
        store, Matching.of(beneath(before), beneath(after), true), true, limit);
  }

  /** How two values differ, down to the fields and the files of their trees. */
  public Changes diff(Value before, Value after, int limit) {
    Differences differences = new Differences(store, limit);
    differences.compareValues("", new RecordedValue.Small(before), new RecordedValue.Small(after));
    return differences.toChanges();
  }

  /** The critical path of a run, with its {@code limit} longest spans. */
  public CriticalPath criticalPath(long run, int limit) {
    return timeline(run, null).criticalPath(run(run).elapsed(), limit);
  }

  /** As {@link #criticalPath}, and gives {@code action} every span on the way. */
  public CriticalPath trace(long run, int limit, Consumer<Span> action) {
    return timeline(run, action).criticalPath(run(run).elapsed(), limit);
  }

  public Statistics statistics(List<Long> runs) {
    Tally tally = new Tally();
    runs.forEach(run -> tally.add(records.record(run)));
    return tally.toStatistics();
  }

  /** Gives {@code action} each literal argument, answer and result of a run, with repeats. */
  public void forEachValue(long run, Consumer<RecordedValue> action) {
    records
        .record(run)
        .scan(
            new RunRecord.Visitor() {
              @Override
              void visit(EventReader event) {
                if (event.type == Event.BECAME) {
                  event.arguments(event.arity).forEach(argument -> argument.ifPresent(action));
                } else if (event.type == Event.READ) {
                  event.answers().forEach(answer -> action.accept(answer.value()));
                } else if (event.type == Event.DONE) {
                  action.accept(event.result());
                }
              }
            });
  }

  private Timeline timeline(long run, @Nullable Consumer<Span> action) {
    RunRecord record = records.record(run);
    return record.scan(new Timeline(record, action));
  }

  private RunGraph beneath(Address address) {
    RunIndex run = records.index(address.run());
    if (!run.has(address.id())) {
      throw HistoryException.noComputation(address);
    }
    return new RunGraph(records, run, List.of((int) address.id()), RunGraph.Reach.ALL);
  }
}
