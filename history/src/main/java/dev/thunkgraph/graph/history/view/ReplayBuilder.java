package dev.thunkgraph.graph.history.view;

import dev.thunkgraph.graph.history.GraphView;
import dev.thunkgraph.graph.history.RecordedRewrite;
import dev.thunkgraph.graph.history.index.RewriteReader;
import dev.thunkgraph.graph.history.index.RunGraph;
import dev.thunkgraph.graph.history.index.RunIndex;
import dev.thunkgraph.graph.history.record.EventReader;
import dev.thunkgraph.graph.history.record.RunRecord;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Builds the data behind the graph page's slider: for each node of a {@link GraphView}, what
 * happened to it, in recorded order.
 */
final class ReplayBuilder extends RunRecord.Visitor {
  private static final int SAMPLES = 200;
  private static final int READS_SHOWN = 20;

  /** A node has no more moments than these, apart from its end. */
  private static final int MOST_MOMENTS = 100;

  private final RunGraph graph;
  private final int[] groupOf;
  private final List<List<GraphView.Moment>> moments = new ArrayList<>();
  private int length;

  /** {@code groupOf} has, for each node of the graph that is drawn, its group plus 1. */
  ReplayBuilder(RunGraph graph, int[] groupOf, int groups) {
    this.graph = graph;
    this.groupOf = groupOf;
    for (int i = 0; i < groups; i++) {
      moments.add(new ArrayList<>());
    }
  }

  List<GraphView.Moment> of(int group) {
    return List.copyOf(moments.get(group));
  }

  int length() {
    return length;
  }

  /** Makes a moment of each rewrite. Each group must be one computation. */
  void readRewrites() {
    Set<Long> ids = new HashSet<>();
    for (int node = 1; node <= graph.size(); node++) {
      if (isReplayed(node)) {
        ids.add((long) graph.id(node));
      }
    }
    graph.ownRun.record.scan(ids, this);
  }

  @Override
  public void visit(EventReader event) {
    int id = (int) event.id;
    List<GraphView.Moment> own = moments.get(groupOf[graph.nodeOf(graph.ownRun, id)] - 1);
    boolean hasEnded =
        graph.ownRun.hasEnded(id) && event.position() >= graph.ownRun.endPosition(id);
    boolean isEnd = hasEnded && event.position() == graph.ownRun.endPosition(id);
    if (own.size() < MOST_MOMENTS || isEnd) {
      RecordedRewrite rewrite = RewriteReader.rewriteOf(event, graph.ownRun, READS_SHOWN);
      own.add(new GraphView.Moment(++length, Optional.of(rewrite), hasEnded ? 1 : 0));
    }
  }

  /**
   * For a folded graph: divides the run into equal numbers of ended computations, and counts each
   * group's at each cut.
   */
  void sample() {
    RunIndex run = graph.ownRun;
    long[] ends =
        IntStream.rangeClosed(1, graph.size())
            .filter(node -> isReplayed(node) && run.hasEnded(graph.id(node)))
            .mapToLong(node -> run.endPosition(graph.id(node)))
            .sorted()
            .toArray();
    int cutCount = Math.min(SAMPLES, ends.length);
    long[] cuts = new long[cutCount];
    Arrays.setAll(cuts, i -> ends[(int) ((i + 1L) * ends.length / cutCount) - 1]);
    length = cutCount + 1;
    int[][] ended = new int[moments.size()][length + 1];
    int[] firstSeen = new int[moments.size()];
    Arrays.fill(firstSeen, Integer.MAX_VALUE);
    for (int node = 1; node <= graph.size(); node++) {
      int group = groupOf[node] - 1;
      int id = graph.id(node);
      if (isReplayed(node)) {
        int begun = momentOf(cuts, run.startPosition(run.firstStep(id))) - 1;
        firstSeen[group] = Math.min(firstSeen[group], begun);
        if (run.hasEnded(id)) {
          ended[group][momentOf(cuts, run.endPosition(id))]++;
        }
      } else if (group >= 0) {
        ended[group][0]++;
      }
    }
    for (int group = 0; group < ended.length; group++) {
      int total = ended[group][0];
      for (int moment = firstSeen[group]; moment <= length; moment++) {
        total += ended[group][moment];
        if (moment == firstSeen[group] || ended[group][moment] > 0) {
          moments.get(group).add(new GraphView.Moment(moment, Optional.empty(), total));
        }
      }
    }
  }

  /** Moment 1 comes before anything has ended. */
  private static int momentOf(long[] cuts, long position) {
    int found = Arrays.binarySearch(cuts, position);
    return 2 + (found >= 0 ? found : -found - 1);
  }

  private boolean isReplayed(int node) {
    return groupOf[node] != 0 && !graph.isFromEarlierRun(node);
  }
}
