package dev.thunkgraph.graph.history.view;

import dev.thunkgraph.graph.history.ComputationSummary;
import dev.thunkgraph.graph.history.ComputationSummary.Status;
import dev.thunkgraph.graph.history.GraphQuery;
import dev.thunkgraph.graph.history.GraphView;
import dev.thunkgraph.graph.history.RunSummary;
import dev.thunkgraph.graph.history.index.LiveWires;
import dev.thunkgraph.graph.history.index.RunGraph;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.Deque;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Builds a {@link GraphView}. It groups the selected nodes, one to a group or by operator if the
 * graph is folded, and works out the edges between the groups.
 */
public final class GraphViewBuilder {
  private final RunGraph graph;
  private final NodeSelection selection;
  private final BitSet focus;
  private final boolean folded;
  private final boolean showsGlue;

  /** For each node that is shown, its group plus 1. */
  private final int[] groupOf;

  private final List<Group> groups = new ArrayList<>();

  public GraphViewBuilder(RunGraph graph, BitSet focus, GraphQuery query) {
    this.graph = graph;
    this.focus = focus;
    showsGlue = query.auxiliary();
    selection = new NodeSelection(graph, focus, query.depth(), query.auxiliary());
    folded = selection.shown.cardinality() > query.maxNodes();
    groupOf = new int[graph.size() + 1];
    Map<String, Group> byOperator = new HashMap<>();
    int singledOut = focus.cardinality() == 1 ? focus.nextSetBit(0) : 0;
    BitSet shown = selection.shown;
    for (int node = shown.nextSetBit(0); node >= 0; node = shown.nextSetBit(node + 1)) {
      boolean alone = !folded || node == singledOut;
      Group group = alone ? null : byOperator.get(graph.operator(node));
      if (group == null) {
        group = new Group(groups.size(), node);
        groups.add(group);
        if (!alone) {
          byOperator.put(graph.operator(node), group);
        }
      }
      group.add(node);
      groupOf[node] = group.index + 1;
    }
  }

  public GraphView toView(RunSummary run, boolean withReplay) {
    ReplayBuilder replay = new ReplayBuilder(graph, groupOf, groups.size());
    if (withReplay && folded) {
      replay.sample();
    } else if (withReplay) {
      replay.readRewrites();
    }
    List<GraphView.Node> nodes = new ArrayList<>();
    for (Group group : groups) {
      nodes.add(group.toNode(replay.of(group.index)));
    }
    return new GraphView(
        run,
        List.copyOf(nodes),
        edges(),
        wires(),
        selection.shown.cardinality(),
        folded,
        !graph.isOpen(),
        graph.isPartial(),
        replay.length());
  }

  private List<GraphView.Wire> wires() {
    Map<List<Object>, GraphView.Wire> wires = new LinkedHashMap<>();
    BitSet shown = selection.shown;
    for (int node = shown.nextSetBit(0); node >= 0; node = shown.nextSetBit(node + 1)) {
      for (LiveWires.NodeWire wire :
          graph.isLive(node) ? LiveWires.of(graph, node) : List.<LiveWires.NodeWire>of()) {
        GraphView.Wire drawn =
            new GraphView.Wire(
                groupOf[node] - 1,
                groupOf[wire.from()] - 1,
                groupOf[wire.to()] - 1,
                wire.wire().wire(),
                1);
        if (drawn.from() >= 0 && drawn.to() >= 0) {
          wires.merge(
              List.of(drawn.owner(), drawn.from(), drawn.to(), folded ? "" : drawn.text()),
              drawn,
              (first, next) ->
                  new GraphView.Wire(
                      first.owner(), first.from(), first.to(), first.text(), first.count() + 1));
        }
      }
    }
    return List.copyOf(wires.values());
  }

  private List<GraphView.Edge> edges() {
    // Each group passes through a hidden auxiliary node once, however many of its members need
    // that.
    int[] passedBy = new int[graph.size() + 1];
    int[] counts = new int[2 * groups.size()];
    List<GraphView.Edge> edges = new ArrayList<>();
    for (Group group : groups) {
      List<Integer> ends = new ArrayList<>();
      Deque<Integer> glue = new ArrayDeque<>();
      for (int member = 0; member < group.size || !glue.isEmpty(); ) {
        int node = glue.isEmpty() ? group.members[member++] : glue.remove();
        int last = graph.needCount(node) - 1;
        for (int i = 0; i <= last; i++) {
          int need = graph.need(node, i);
          if (groupOf[need] != 0) {
            boolean isLink = i == last && groupOf[node] != 0 && graph.link(node) != 0;
            int end = 2 * (groupOf[need] - 1) + (isLink ? 1 : 0);
            if (counts[end]++ == 0) {
              ends.add(end);
            }
          } else if (selection.reached.get(need) && passedBy[need] != group.index + 1) {
            passedBy[need] = group.index + 1;
            glue.add(need);
          }
        }
      }
      for (int end : ends) {
        edges.add(new GraphView.Edge(group.index, end / 2, end % 2 == 1, counts[end]));
        counts[end] = 0;
      }
    }
    return showsGlue ? List.copyOf(edges) : withoutRedundantRootEdges(edges);
  }

  private List<GraphView.Edge> withoutRedundantRootEdges(List<GraphView.Edge> edges) {
    BitSet gatherers = new BitSet();
    for (int root : graph.roots) {
      if (groupOf[root] != 0 && graph.isGraphFileRoot(root)) {
        gatherers.set(groupOf[root] - 1);
      }
    }
    BitSet needed = new BitSet();
    for (GraphView.Edge edge : edges) {
      if (!gatherers.get(edge.from()) && edge.from() != edge.to()) {
        needed.set(edge.to());
      }
    }
    return edges.stream()
        .filter(edge -> edge.link() || !gatherers.get(edge.from()) || !needed.get(edge.to()))
        .toList();
  }

  private final class Group {
    private static final Status[] STATUSES = Status.values();

    final int index;
    int[] members;
    int size;

    Group(int index, int first) {
      this.index = index;
      this.members = new int[] {first};
    }

    void add(int node) {
      if (size == members.length) {
        members = Arrays.copyOf(members, 2 * size);
      }
      members[size++] = node;
    }

    @SuppressWarnings("EnumOrdinal")
    GraphView.Node toNode(List<GraphView.Moment> replay) {
      int[] tally = new int[STATUSES.length];
      long nanos = 0;
      boolean focused = false;
      for (int i = 0; i < size; i++) {
        int node = members[i];
        tally[graph.status(node).ordinal()]++;
        nanos += graph.isFromEarlierRun(node) ? 0 : graph.ownRun.totalNanos(graph.id(node));
        focused |= focus.get(node);
      }
      Map<Status, Integer> counts = new EnumMap<>(Status.class);
      for (Status status : STATUSES) {
        if (tally[status.ordinal()] > 0) {
          counts.put(status, tally[status.ordinal()]);
        }
      }
      Optional<ComputationSummary> only =
          size == 1 ? Optional.of(graph.summary(members[0])) : Optional.empty();
      return new GraphView.Node(
          only.isPresent() ? only.get().name() : graph.operator(members[0]),
          only,
          Collections.unmodifiableMap(counts),
          Duration.ofNanos(nanos),
          focused,
          replay);
    }
  }
}
