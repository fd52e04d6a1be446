package dev.thunkgraph.graph.history;

import dev.thunkgraph.graph.history.CriticalPath.Span;
import dev.thunkgraph.graph.history.diff.GraphDiffer;
import dev.thunkgraph.graph.history.diff.NodeMatching;
import dev.thunkgraph.graph.history.diff.ValueDiffer;
import dev.thunkgraph.graph.history.index.RewriteReader;
import dev.thunkgraph.graph.history.index.RunCatalog;
import dev.thunkgraph.graph.history.index.RunGraph;
import dev.thunkgraph.graph.history.index.RunIndex;
import dev.thunkgraph.graph.history.record.RecordedValues;
import dev.thunkgraph.graph.history.record.RunRecord;
import dev.thunkgraph.graph.history.record.SummaryFormat;
import dev.thunkgraph.graph.history.references.ReferenceResolver;
import dev.thunkgraph.graph.history.references.TargetValues;
import dev.thunkgraph.graph.history.results.ForgetRequest;
import dev.thunkgraph.graph.history.results.PinnedItems;
import dev.thunkgraph.graph.history.results.ResultExporter;
import dev.thunkgraph.graph.history.results.ResultRemover;
import dev.thunkgraph.graph.history.time.StatisticsCollector;
import dev.thunkgraph.graph.history.time.Timeline;
import dev.thunkgraph.graph.history.view.Abridgement;
import dev.thunkgraph.graph.history.view.DetailsBuilder;
import dev.thunkgraph.graph.history.view.GraphViewBuilder;
import dev.thunkgraph.graph.history.view.TraceFinder;
import dev.thunkgraph.graph.history.why.CauseTable;
import dev.thunkgraph.graph.history.why.Explainer;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.store.Bundle;
import dev.thunkgraph.store.Item;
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
  private final RunCatalog records;
  private final ReferenceResolver references;
  private final TargetValues values;
  private final TraceFinder traces;

  public History(Store store) {
    this.store = store;
    this.records = new RunCatalog(store.runs());
    this.references = new ReferenceResolver(store, records);
    this.values = new TargetValues(store, records);
    this.traces = new TraceFinder(store);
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
    return SummaryFormat.read(
        number, store.runs().summary(records.record(number).number).orElseThrow());
  }

  public long latestRun() {
    List<RunSummary> latest = runs(1);
    if (latest.isEmpty()) {
      throw RunCatalog.noRuns();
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
    return values.valueOf(target);
  }

  /** The computation that a target is or has on record; of a run, its last root. */
  public Optional<Address> computationOf(Target target) {
    return values.computationOf(target);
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
    return new PinnedItems(store, records).itemOf(target);
  }

  /**
   * Writes a target to a bundle. Of a thunk, computation or run, that is every result in its graph,
   * as far as the records of runs reach.
   */
  public Bundle.Summary export(Target target, Path file) {
    return new ResultExporter(store, records).export(target, file);
  }

  /**
   * Drops the results of a thunk, or of each operator of this name, with the shortcuts above them.
   * Glue stands for the nearest work beneath it. No engine may be open on the store.
   *
   * @return how many reductions were removed
   */
  public int forget(String reference) {
    return new ResultRemover(store, ForgetRequest.find(reference, records, references), 0).remove();
  }

  /** The value itself; empty if it is large, and the store does not have it. */
  public Optional<Value> read(RecordedValue value) {
    return RecordedValues.read(store, value);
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
    return RewriteReader.read(records.record(address.run()), address.id(), limit);
  }

  /**
   * The graph of a run. What lay beneath its cached parts comes from the runs that made those,
   * unless it is {@link GraphView#abridged}.
   */
  public GraphView graph(long run, GraphQuery query) {
    RunGraph graph = Abridgement.graphFor(records, run, query);
    return GraphViewBuilder.build(graph, run(run), focusOf(graph, query), query);
  }

  /** The graph of a run in detail, with no more entries than the query's node limit. */
  public RunDetails details(long run, GraphQuery query) {
    RunGraph graph = Abridgement.graphFor(records, run, query);
    DetailsBuilder details = new DetailsBuilder(graph, run(run), focusOf(graph, query), query);
    // An explanation may open a graph further, so it gets its own unless this one is whole.
    RunGraph explained =
        graph.isOpen() ? graph : ReferenceResolver.graphOf(records.forQueryOf(run), run);
    return details.toDetails(new CauseTable(store, explained), traces);
  }

  private BitSet focusOf(RunGraph graph, GraphQuery query) {
    return query.focus().isEmpty() ? new BitSet() : references.find(graph, query.focus().get());
  }

  /**
   * What a computation's operator read, if the store still has that. It may take a pass over all
   * stored results.
   */
  public Optional<Tree> traceOf(ComputationHistory computation) {
    return traces.find(List.of(computation)).values().stream().findAny();
  }

  /** The questions of a trace. */
  public List<RecordedRead> reads(Tree trace) {
    return traces.read(trace);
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
    RunCatalog suited = records.forQueryOf(number);
    CompletableFuture<@Nullable RunGraph> likelyBaseline =
        suited.graphAsync(since.orElse(number - 1));
    RunGraph graph;
    BitSet asked;
    try {
      graph =
          name.isEmpty() || run.isPresent() || named.isPresent()
              ? ReferenceResolver.graphOf(suited, number)
              : references.latestWith(suited, name.get());
      asked = name.isPresent() ? references.find(graph, name.get()) : graph.counted();
    } finally {
      // No thread reads the store once the question is over.
      likelyBaseline.join();
    }
    return new Explainer(store, graph, asked, likelyBaseline.join()).explain(since);
  }

  /** How two runs differ, in at most {@code limit} entries. */
  public GraphDifference diff(long before, long after, int limit) {
    CompletableFuture<@Nullable RunGraph> meanwhile = records.graphAsync(before);
    RunGraph later;
    RunGraph earlier;
    try {
      later = new RunGraph(records, after);
    } finally {
      earlier = meanwhile.join();
    }
    NodeMatching matching =
        NodeMatching.of(earlier != null ? earlier : new RunGraph(records, before), later, false);
    return GraphDiffer.diff(store, matching, false, limit);
  }

  /** How two computations differ, with all that they need. */
  public GraphDifference diff(Address before, Address after, int limit) {

    return GraphDiffer.diff(
        store, NodeMatching.of(beneath(before), beneath(after), true), true, limit);
  }

  /** How two values differ, down to the fields and the files of their trees. */
  public Changes diff(Value before, Value after, int limit) {
    ValueDiffer differences = new ValueDiffer(store, limit);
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
    StatisticsCollector tally = new StatisticsCollector();
    runs.forEach(run -> tally.add(records.record(run)));
    return tally.toStatistics();
  }

  private Timeline timeline(long run, @Nullable Consumer<Span> action) {
    RunRecord record = records.record(run);
    return record.scan(new Timeline(record, action));
  }

  private RunGraph beneath(Address address) {
    RunIndex run = records.index(address.run());
    if (!run.has(address.id())) {
      throw RunCatalog.noComputation(address);
    }
    return new RunGraph(records, run, List.of((int) address.id()), RunGraph.Reach.ALL);
  }
}
