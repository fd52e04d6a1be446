package dev.thunkgraph.graph.history.view;

import static java.util.Objects.requireNonNull;

import dev.thunkgraph.graph.history.Address;
import dev.thunkgraph.graph.history.ComputationHistory;
import dev.thunkgraph.graph.history.CriticalPath;
import dev.thunkgraph.graph.history.CriticalPath.Span;
import dev.thunkgraph.graph.history.GraphQuery;
import dev.thunkgraph.graph.history.GraphView;
import dev.thunkgraph.graph.history.RunDetails;
import dev.thunkgraph.graph.history.RunSummary;
import dev.thunkgraph.graph.history.index.Lineage;
import dev.thunkgraph.graph.history.index.RunGraph;
import dev.thunkgraph.graph.history.index.RunIndex;
import dev.thunkgraph.graph.history.index.ThunkStep;
import dev.thunkgraph.graph.history.record.RunRecord;
import dev.thunkgraph.graph.history.time.Timeline;
import dev.thunkgraph.graph.history.why.CauseTable;
import dev.thunkgraph.hashing.Tree;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Builds {@link RunDetails}. */
public final class DetailsBuilder {
  private static final int SPANS_LISTED = 1000;

  /** The entries share about this many rewrites, and each may have at least the least. */
  private static final int REWRITES = 500_000;

  private static final int LEAST_REWRITES = 30;
  private static final int MOST_REWRITES = 400;

  private final RunGraph graph;
  private final RunSummary run;
  private final BitSet focus;
  private final BitSet chosen;
  private final GraphViewBuilder groups;

  /** The node of each entry, in ascending order. */
  private final int[] nodes;

  public DetailsBuilder(RunGraph graph, RunSummary run, BitSet focus, GraphQuery query) {
    this.graph = graph;
    this.run = run;
    this.focus = focus;
    NodeSelection selection = new NodeSelection(graph, focus, query.depth(), query.auxiliary());
    chosen =
        selection.shown.cardinality() <= query.maxNodes()
            ? selection.shown
            : EntrySelection.of(graph, selection.shown, focus, timeline(null), query.maxNodes());
    nodes = chosen.stream().toArray();
    groups =
        new GraphViewBuilder(
            graph, focus, selection, node -> chosen.get(node) ? null : graph.operator(node));
  }

  public RunDetails toDetails(CauseTable causes, TraceFinder traceFinder) {
    ThunkStep[] origins = Arrays.stream(nodes).mapToObj(this::originOf).toArray(ThunkStep[]::new);
    Map<RunIndex, HistoryCollector> collectors = collect(origins);
    List<ComputationHistory> histories = new ArrayList<>();
    List<ComputationHistory> originHistories = new ArrayList<>();
    for (int entry = 0; entry < nodes.length; entry++) {
      int node = nodes[entry];
      ThunkStep origin = origins[entry];
      histories.add(requireNonNull(collectors.get(graph.run(node))).historyOf(graph.summary(node)));
      originHistories.add(
          origin.run().equals(graph.run(node)) && origin.id() == graph.id(node)
              ? histories.get(entry)
              : requireNonNull(collectors.get(origin.run()))
                  .historyOf(origin.run().summary(origin.id())));
    }
    Map<Address, Tree> traces = traceFinder.find(originHistories);
    HistoryCollector own = requireNonNull(collectors.get(graph.ownRun));
    Neighbours neighbours = new Neighbours();
    List<RunDetails.Entry> entries = new ArrayList<>();
    for (int entry = 0; entry < nodes.length; entry++) {
      int id = graph.id(nodes[entry]);
      boolean isEarlier = graph.isFromEarlierRun(nodes[entry]);
      entries.add(
          new RunDetails.Entry(
              histories.get(entry),
              originHistories.get(entry),
              Optional.ofNullable(traces.get(originHistories.get(entry).summary().address())),
              neighbours.needs.get(entry),
              neighbours.links[entry],
              neighbours.omittedNeeds[entry],
              neighbours.haveOmittedDependants.get(entry),
              isEarlier ? List.of() : causes.of(id),
              isEarlier ? Duration.ZERO : own.appeared(id),
              isEarlier ? Optional.of(Duration.ZERO) : own.ended(id),
              focus.get(nodes[entry])));
    }
    List<Span> spans = new ArrayList<>();
    ThreadLoad load = new ThreadLoad(run.elapsed());
    CriticalPath path =
        timeline(
            span -> {
              if (chosen.get(graph.nodeOf(graph.ownRun, (int) span.address().id()))) {
                spans.add(span);
              } else {
                load.add(span);
              }
            });
    return new RunDetails(
        run,
        entries,
        groups.foldedNodes(),
        causes.toList(),
        causes.unexplained(),
        path,
        spans,
        load.toList(),
        EditResolver.resolve(graph, own.edits, this::entryOf),
        !graph.isOpen(),
        graph.isPartial() || causes.isPartial());
  }

  private int entryOf(int node) {
    return Math.max(-1, Arrays.binarySearch(nodes, node));
  }

  private CriticalPath timeline(@Nullable Consumer<Span> action) {
    RunRecord record = graph.ownRun.record;
    return record.scan(new Timeline(record, action)).criticalPath(run.elapsed(), SPANS_LISTED);
  }

  /** The step that has the arguments of the operator that names a node. */
  private ThunkStep originOf(int node) {
    Lineage lineage = graph.lineage(node);
    for (ThunkStep step = lineage.next(); step != null; step = lineage.next()) {
      if (step.operator().name().equals(graph.operator(node))) {
        return step;
      }
    }
    return new ThunkStep(graph.run(node), graph.id(node), 0);
  }

  private Map<RunIndex, HistoryCollector> collect(ThunkStep[] origins) {
    Map<RunIndex, Set<Long>> ids = new HashMap<>(Map.of(graph.ownRun, new HashSet<>()));
    for (int entry = 0; entry < nodes.length; entry++) {
      ids.computeIfAbsent(graph.run(nodes[entry]), first -> new HashSet<>())
          .add((long) graph.id(nodes[entry]));
      ids.computeIfAbsent(origins[entry].run(), first -> new HashSet<>())
          .add((long) origins[entry].id());
    }
    int limit = Math.min(MOST_REWRITES, Math.max(LEAST_REWRITES, REWRITES / (nodes.length + 1)));
    Map<RunIndex, HistoryCollector> collectors = new HashMap<>();
    ids.forEach(
        (index, wanted) -> collectors.put(index, new HistoryCollector(index, wanted, limit)));
    return collectors;
  }

  /** The edges of each entry. */
  private final class Neighbours {
    final List<List<Integer>> needs = new ArrayList<>();
    final int[] links = new int[nodes.length];
    final int[] omittedNeeds = new int[nodes.length];
    final BitSet haveOmittedDependants = new BitSet();

    Neighbours() {
      Arrays.fill(links, -1);
      Arrays.stream(nodes).forEach(node -> needs.add(new ArrayList<>(2)));
      for (GraphView.Edge edge : groups.edges()) {
        int from = entryOf(groups.firstMember(edge.from()));
        int to = entryOf(groups.firstMember(edge.to()));
        if (from >= 0 && to >= 0) {
          needs.get(from).add(to);
          links[from] = edge.link() ? to : links[from];
        } else if (from >= 0) {
          omittedNeeds[from] += edge.count();
        } else if (to >= 0) {
          haveOmittedDependants.set(to);
        }
      }
    }
  }
}
