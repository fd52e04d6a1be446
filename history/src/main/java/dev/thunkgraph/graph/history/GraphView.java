package dev.thunkgraph.graph.history;

import dev.thunkgraph.graph.history.ComputationSummary.Status;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A run's graph, ready to be drawn.
 *
 * @param computations how many the nodes stand for
 * @param abridged whether what lay beneath the cached computations is left out, because it comes
 *     from a far longer run and would have been folded. It never is with a focus, a depth, or a
 *     node limit of 0
 * @param partial whether something is missing, because a record is gone or has reached its limit
 */
public record GraphView(
    RunSummary run,
    List<Node> nodes,
    List<Edge> edges,
    List<Wire> wires,
    int computations,
    boolean folded,
    boolean abridged,
    boolean partial) {

  /**
   * One computation, or several of one operator.
   *
   * @param computation empty if it stands for several
   * @param counts how many of its computations have each status
   * @param time how long its operators ran in this run
   */
  public record Node(
      String name,
      Optional<ComputationSummary> computation,
      Map<Status, Integer> counts,
      Duration time,
      boolean focused) {

    /** The status among its computations that most wants attention. */
    public Status status() {
      return List.of(
              Status.FAILED,
              Status.RUNNING,
              Status.UNFINISHED,
              Status.BLOCKED,
              Status.EXECUTED,
              Status.CANCELLED,
              Status.CACHED)
          .stream()
          .filter(counts::containsKey)
          .findFirst()
          .orElse(Status.LINKED);
    }

    public int size() {
      return counts.values().stream().mapToInt(Integer::intValue).sum();
    }
  }

  /**
   * Says that one node needs another, or is a link to it. Both are indexes into the nodes.
   *
   * @param count how many edges it stands for
   */
  public record Edge(int from, int to, boolean link, int count) {}

  /**
   * A wire of the reactor {@code owner}, between ports of that reactor or its children. All three
   * are indexes into the nodes.
   *
   * @param text as in {@code a.out -> b.in after 5 ms}; in a folded graph, that of the first
   * @param count how many wires it stands for
   */
  public record Wire(int owner, int from, int to, String text, int count) {}
}
