package dev.thunkgraph.graph.history;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Every rewrite of one computation, in order, as {@code thunk show} prints them.
 *
 * @param first its rewrites from the start
 * @param omitted how many rewrites between {@code first} and {@code last} are left out
 * @param others the computations that it needs or links to in those rewrites, by id
 */
public record ComputationHistory(
    ComputationSummary summary,
    List<RecordedRewrite> first,
    long omitted,
    List<RecordedRewrite> last,
    Map<Long, ComputationSummary> others) {

  /** Those that are not left out. */
  public List<RecordedRewrite> rewrites() {
    return last.isEmpty() ? first : Stream.concat(first.stream(), last.stream()).toList();
  }
}
